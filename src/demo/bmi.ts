import type { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { textResult } from './result.js';

// The bounds catch a height in centimetres or a weight in grams, which would give a confident wrong answer.
const inputSchema = z.object({
  weight_kg: z.number().positive().max(1000).describe('Weight in kilograms, such as 70.'),
  height_m: z.number().min(0.2).max(3).describe('Height in metres, such as 1.75.'),
});

export function addBmi(server: McpServer): void {
  server.registerTool(
    'calculate_bmi',
    {
      description: 'Calculate the body mass index (BMI) from a weight and a height.',
      inputSchema,
      annotations: { readOnlyHint: true, openWorldHint: false },
    },
    ({ weight_kg, height_m }) => textResult((weight_kg / height_m ** 2).toFixed(2)),
  );
}
