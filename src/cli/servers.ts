// The one place where flags become a client.
import { fileURLToPath } from 'node:url';
import { type Client, type ClientOptions, createClient, type ServerEntry, type ToolbayError } from '../index.js';
import { usageError } from './failure.js';
import type { Flags } from './flags.js';
import { onExit } from './lifetime.js';
import { printNote, printWarning } from './output.js';
import { TroubleReport, traceEvent } from './server-events.js';
import { parseServerSpec } from './server-spec.js';

interface Configured {
  mcpServers: Record<string, ServerEntry>;
  /** Where the entries from config files stand. */
  origins: Record<string, { file: string; line: number }>;
  /** The entries that could not be read. */
  problems: { server?: string; error: ToolbayError }[];
}

export interface Servers extends Omit<Configured, 'mcpServers'> {
  client: Client;
  /** Warns now, rather than at exit, of the servers that have failed. Does nothing for a caller with `onEvent`. */
  reportFailures(): void;
  /** Closes the client early. It is closed at exit in any case. */
  close(): Promise<void>;
}

export interface OpenOptions extends ClientOptions {
  /** Servers given as positional arguments. */
  specs?: readonly string[];
  /** Set where the caller shows `problems` itself. */
  showsProblems?: boolean;
}

// Every part of the bundle lies in the same folder as its entry point.
const DEMO: ServerEntry = {
  command: process.execPath,
  args: [fileURLToPath(new URL('toolbay.js', import.meta.url)), 'demo'],
  passEnv: ['TOOLBAY_DEMO_GEOCODING_URL', 'TOOLBAY_DEMO_FORECAST_URL'],
};

/** Opens a client, which connects on first use. With `onEvent`, showing errors and warnings is up to the caller. */
export async function openServers(flags: Flags, options: OpenOptions = {}): Promise<Servers> {
  const { specs = [], showsProblems, onEvent, ...clientOptions } = options;
  const typed = [...(flags.server ?? []), ...specs].map((spec) => parseServerSpec(spec, flags));
  const { mcpServers, origins, problems } = await readConfigs(flags.config);
  for (const { name, entry } of typed) mcpServers[freeName(name, mcpServers)] = entry;

  if (Object.keys(mcpServers).length === 0) {
    if (flags.config) throw nothingUsable(flags.config, problems);
    printNote('No server is configured, so this is the built-in demo server. Use --server or --config for your own.');
    mcpServers.demo = DEMO;
  }
  if (!showsProblems) for (const { error } of problems) printWarning(error.message);

  const troubles = new TroubleReport();
  const lone = typed.length === 1 && !flags.config ? typed[0]?.entry : undefined;
  const client = createClient(lone ?? { mcpServers }, {
    ...clientOptions,
    traffic: flags.verbose,
    onEvent: (event) => {
      if (flags.verbose) traceEvent(event);
      if (onEvent) onEvent(event);
      else troubles.add(event);
    },
  });
  const close = async (): Promise<void> => {
    troubles.flush();
    await client.close();
    withdraw();
  };
  const withdraw = onExit(close);
  return { client, origins, problems, reportFailures: () => troubles.flush(), close };
}

async function readConfigs(files: string[] | undefined): Promise<Configured> {
  if (!files) return { mcpServers: {}, origins: {}, problems: [] };
  const { loadConfig } = await import('../config/index.js');
  const { mcpServers, origins, problems } = await loadConfig({ files });
  return { mcpServers: { ...mcpServers }, origins, problems };
}

function nothingUsable(files: string[], problems: Configured['problems']): ToolbayError {
  const reasons = problems.map(({ error }) => error.message).join('\n');
  return usageError(reasons || `There are no servers in ${files.join(', ')}. Add one under "mcpServers".`);
}

function freeName(wanted: string, taken: object): string {
  let name = wanted;
  for (let count = 2; name in taken; count++) name = `${wanted}-${count}`;
  return name;
}
