import { basename, dirname } from 'node:path';
import { membersOf, type Setting } from './document.js';
import { BARE, BRACED, DOLLAR } from './variables.js';

/** What sets one product's files apart. The spellings of fields do not clash, so every dialect takes them all. */
export interface Dialect {
  /** Matches the end of the file's path. */
  path?: RegExp;
  /** A top-level key that only this product uses. */
  key?: string;
  /** The unit of `timeout`. Without one, it is told from the number's size. */
  timeoutUnit?: 's' | 'ms';
  /** Finds the variables in a text. Defaults to the `${…}` forms; `null` leaves every text as it is. */
  variables?: RegExp | null;
}

const DIALECTS: Record<string, Dialect> = {
  'Server config': { path: /\/mcp_server_config\.json$/, timeoutUnit: 's' },
  'Claude Desktop': { path: /\/claude_desktop_config\.json$/, variables: null },
  'Claude Code': { path: /\/(\.claude|\.mcp|managed-mcp)\.json$/, timeoutUnit: 'ms' },
  Cline: { path: /\/cline_mcp_settings\.json$/, timeoutUnit: 's' },
  'Roo Code': { path: /\/(mcp_settings|\.roo\/mcp)\.json$/, timeoutUnit: 's' },
  'Gemini CLI': { path: /\/\.gemini\/settings\.json$/, timeoutUnit: 'ms', variables: BARE },
  opencode: { path: /\/opencode\.jsonc?$/, timeoutUnit: 'ms', variables: BRACED },
  Zed: { key: 'context_servers', timeoutUnit: 's', variables: null },
};

/** Where products keep their servers. */
const SERVER_PLACES = [['mcpServers'], ['servers'], ['context_servers'], ['mcp', 'servers'], ['mcp']];

const PROJECT_FILE = /^(toolbay\.json|\.mcp\.json|opencode\.jsonc?)$/;
const PROJECT_FOLDER = /^\.(vscode|cursor|roo|gemini|zed|devin)$/;

export function dialectOf(path: string, root: Setting): Dialect & { variables: RegExp | null } {
  const slashed = path.replaceAll('\\', '/');
  const keys = membersOf(root).map((member) => member.key);
  const dialect = Object.values(DIALECTS).find((row) => row.path?.test(slashed) || (row.key && keys.includes(row.key)));
  return { variables: DOLLAR, ...dialect };
}

/** The blocks of servers at the first place that the file has. A key that was pasted twice gives two. */
export function serverBlocks(root: Setting): Setting[] {
  const follow = (place: string[]): Setting[] =>
    place.reduce((found, key) => found.flatMap(membersOf).filter((member) => member.key === key), [root]);
  return SERVER_PLACES.map(follow).find((blocks) => blocks.length > 0) ?? [];
}

/** The project that a file belongs to, if its name or folder marks it as a project's. */
export function projectOf(path: string): string | undefined {
  const folder = dirname(path);
  if (PROJECT_FOLDER.test(basename(folder))) return dirname(folder);
  return PROJECT_FILE.test(basename(path)) ? folder : undefined;
}
