import { createReadStream } from 'node:fs';
import { homedir } from 'node:os';
import { messageOf, ToolbayError } from '../errors.js';
import { usageError } from './failure.js';

const MOST_MIB = 64;

/** The bytes of a file, or of stdin for "-". */
export async function readBytes(path: string): Promise<Buffer> {
  // Shells leave "~" alone in the middle of a word, as in body=@~/note.md.
  const source = path === '-' ? process.stdin : createReadStream(path.replace(/^~(?=[/\\])/, homedir));
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of source) {
      size += chunk.length;
      if (size > MOST_MIB * 2 ** 20) break;
      chunks.push(chunk);
    }
  } catch (cause) {
    throw new ToolbayError('CONFIG', `Could not read ${nameOf(path)}: ${messageOf(cause)}.`, { cause });
  }
  if (size > MOST_MIB * 2 ** 20) throw usageError(`${nameOf(path)} is over the limit of ${MOST_MIB} MiB. Send less.`);
  return Buffer.concat(chunks);
}

/** The text of a file, or of stdin for "-". */
export async function readText(path: string): Promise<string> {
  const bytes = await readBytes(path);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw usageError(`${nameOf(path)} is not UTF-8 text. Save it as UTF-8, or as base64 if it is binary.`);
  }
}

function nameOf(path: string): string {
  return path === '-' ? 'the input' : path;
}
