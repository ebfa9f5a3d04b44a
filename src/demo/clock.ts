import type { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { textResult } from './result.js';

const inputSchema = z.object({
  timezone: z.string().optional().describe("An IANA time zone, such as Europe/Paris. By default, the server's own."),
});

export function addClock(server: McpServer): void {
  server.registerTool(
    'get_current_time',
    {
      description: 'Get the current date and time.',
      inputSchema,
      annotations: { readOnlyHint: true, openWorldHint: false },
    },
    ({ timezone }) => {
      const now = new Date();
      const format = formatFor(timezone || undefined);
      return textResult(`${format.format(now)} in ${format.resolvedOptions().timeZone} (${now.toISOString()})`);
    },
  );
}

function formatFor(timeZone: string | undefined): Intl.DateTimeFormat {
  try {
    return new Intl.DateTimeFormat('en-GB', { dateStyle: 'full', timeStyle: 'medium', timeZone });
  } catch {
    throw new Error(`Unknown time zone "${timeZone}". Give an IANA name, such as Europe/Paris or UTC.`);
  }
}
