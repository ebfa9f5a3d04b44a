import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';

/** `config` is the user's own, `data` is what Toolbay stores for them, and `cache` can be deleted at any time. */
export function folderOf(kind: 'config' | 'data' | 'cache', ...inside: string[]): string {
  const home = process.env.TOOLBAY_HOME;
  if (!home) return join(envPaths('toolbay', { suffix: '' })[kind], ...inside);
  return resolve(home, kind === 'config' ? '' : kind, ...inside);
}

export const withHome = (path: string): string => path.replace(/^~(?=$|[/\\])/, () => homedir());
