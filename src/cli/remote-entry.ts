import type { LoginSettings } from '../config/index.js';
import type { RemoteServer } from '../index.js';
import { didYouMean } from '../suggest.js';
import { usageError } from './failure.js';
import type { Flags } from './flags.js';
import { readSetup } from './setup.js';

/** The server that a URL or a configured name stands for, with its login settings. */
export async function remoteEntry(word: string, flags: Flags): Promise<[RemoteServer, LoginSettings]> {
  if (/^https?:\/\//i.test(word)) return [{ url: word }, {}];
  const { mcpServers, problems } = await readSetup(flags);
  const entry = Object.hasOwn(mcpServers, word) ? mcpServers[word] : undefined;
  if (!entry) {
    const advice = didYouMean(word, Object.keys(mcpServers)) || ' Give a configured name, or a URL.';
    throw problems.find(({ server }) => server === word)?.error ?? usageError(`There is no server "${word}".${advice}`);
  }
  if (!('url' in entry)) throw usageError(`"${word}" is a local server, and takes its credentials from "env".`);
  return [entry, entry.oauth || {}];
}
