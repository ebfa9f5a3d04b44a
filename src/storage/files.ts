import { mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, rootCause, ToolbayError } from '../errors.js';
import { isObject, parseJson } from '../json.js';
import { readFailure } from './reading.js';

export const OWNER_ONLY = 0o600;
const PRIVATE_FOLDER = 0o700;
const STALE_LOCK_MS = 5000;

export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: PRIVATE_FOLDER });
}

/** `undefined` where there is no such file. */
export function readIfThere(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (cause) {
    if (['ENOENT', 'ENOTDIR'].includes(String((cause as NodeJS.ErrnoException).code))) return undefined;
    throw readFailure(path, cause);
  }
}

/** Replaces a file whole or not at all. Without `mode`, the file keeps the one it has. */
export async function writeWhole(path: string, content: string | Buffer, mode?: number): Promise<void> {
  const { default: writeAtomically } = await import('write-file-atomic');
  try {
    mkdirSync(dirname(path), { recursive: true, mode: mode === OWNER_ONLY ? PRIVATE_FOLDER : undefined });
    await writeAtomically(path, content, { mode });
  } catch (cause) {
    throw writeFailure(path, cause);
  }
}

function writeFailure(path: string, cause: unknown): ToolbayError {
  return new ToolbayError('CONFIG', `Cannot write ${path}: ${messageOf(cause)}. Check the path and its permissions.`, {
    cause,
  });
}

/** Reads a JSON file of Toolbay's own. One that is damaged or newer is refused, so that it is never overwritten. */
export function readStored<Content>(path: string): Content | undefined {
  const bytes = readIfThere(path);
  if (!bytes) return undefined;
  const stored = parseJson(new TextDecoder().decode(bytes));
  if (isObject(stored) && stored.version === 1) return stored as Content;
  const isNewer = isObject(stored) && Number(stored.version) > 1;
  throw new ToolbayError(
    'CONFIG',
    `${path} ${isNewer ? 'was written by a newer Toolbay. Upgrade.' : 'is damaged. Move it away.'}`,
  );
}

export function writeStored(path: string, content: object): Promise<void> {
  return writeWhole(path, `${JSON.stringify({ version: 1, ...content }, null, 2)}\n`, OWNER_ONLY);
}

/** Takes a lock that all processes share, and gives the means to release it. A dead holder's lock lapses. */
export async function lock(path: string, waitMs = 120_000): Promise<() => Promise<void>> {
  const { default: lockfile } = await import('proper-lockfile');
  // A lock lapses while a laptop sleeps; that must not throw from a timer.
  const options = { realpath: false, stale: STALE_LOCK_MS, onCompromised: () => {} };
  // The library's own retries would also wait for a folder that cannot be written.
  for (let [tries, givesUpAt] = [1, performance.now() + waitMs]; ; tries++) {
    try {
      makePrivateFolder(dirname(path));
      const release = await lockfile.lock(path, options);
      return () => release().catch(() => {});
    } catch (cause) {
      if (rootCause(cause).code !== 'ELOCKED') throw writeFailure(path, cause);
      if (performance.now() > givesUpAt)
        throw new ToolbayError('CONFIG', `${path} is in use by another Toolbay. Try again when that has finished.`);
    }
    await sleep(Math.min(10 * tries, 200));
  }
}

export async function withLock<T>(path: string, work: () => Promise<T>, waitMs?: number): Promise<T> {
  const release = await lock(path, waitMs);
  try {
    return await work();
  } finally {
    await release();
  }
}
