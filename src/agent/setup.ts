import type { Client } from '../client/api.js';
import { remember } from '../models/remember.js';
import type { Tool } from '../tool.js';
import type { SetupMessage } from './messages.js';

/** The application's system prompt, followed by each server's advice on its own tools. */
export function systemPrompt(system: string | undefined, servers: ReturnType<Client['servers']>): string | undefined {
  const advice = servers
    .filter(({ instructions }) => instructions?.trim())
    .map(
      ({ name, instructions }) =>
        `The MCP server ${JSON.stringify(name)} says this about using its tools:\n${instructions}`,
    );
  return [system?.trim(), ...advice].filter(Boolean).join('\n\n') || undefined;
}

/** The setup that offers these tools: `current` itself wherever it will do, since a new one voids the provider's cache. */
export function chooseSetup(
  current: SetupMessage | undefined,
  system: string | undefined,
  tools: Tool[],
  midRun: boolean,
): SetupMessage {
  if (current && current.system === system) {
    // A tool that vanishes in mid-run stays on offer until the next run; a call to it gets an error.
    const fits = midRun || current.tools.length === tools.length;
    if (fits && offersAll(current.tools, tools)) return current;
  }
  return { role: 'setup', version: 1, ...(system && { system }), tools };
}

function offersAll(offered: readonly Tool[], tools: readonly Tool[]): boolean {
  if (tools.every((tool, index) => tool === offered[index])) return true;
  const known = new Map(offered.map((tool) => [tool.name, definitionOf(tool)]));
  return tools.every((tool) => known.get(tool.name) === definitionOf(tool));
}

const definitions = new WeakMap<Tool, string>();

function definitionOf(tool: Tool): string {
  return remember(definitions, tool, () => JSON.stringify([tool.description, tool.inputSchema]));
}
