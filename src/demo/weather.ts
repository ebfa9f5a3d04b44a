import type { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { textResult } from './result.js';

const inputSchema = z.object({
  city: z
    .string()
    .trim()
    .min(2)
    .describe('A city, with its region or country where needed: "Paris" or "Paris, Texas".'),
  date: z.iso
    .date()
    .optional()
    .describe('The day as YYYY-MM-DD, from about three months ago to 15 days ahead. By default, today in that city.'),
});

export function addWeather(server: McpServer): void {
  server.registerTool(
    'get_weather',
    {
      description: "Get a city's weather for one day, from Open-Meteo.",
      inputSchema,
      annotations: { readOnlyHint: true, openWorldHint: true },
    },
    async ({ city, date }, context) => {
      const { weatherReport } = await import('./open-meteo.js');
      return textResult(await weatherReport(city, date, context.mcpReq.signal));
    },
  );
}
