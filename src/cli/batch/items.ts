import { digestOf } from '../../digest.js';
import { isObject, parseJson } from '../../json.js';
import { usageError } from '../failure.js';
import { numberedLines } from './lines.js';

export type Id = string | number;

export interface Item {
  id: Id;
  line: number;
  prompt: string;
  /** Tells a later run that this id still means this prompt. */
  promptHash: string;
  /** Why the line cannot be asked. */
  problem?: string;
}

/** JSON Lines if the name or the first line says so; otherwise one prompt a line, whose id is its number. */
export async function* readItems(path: string, shownPath = path): AsyncGenerator<Item> {
  let isJson: boolean | undefined;
  for await (const [written, line] of numberedLines(path)) {
    const text = written.trim();
    if (!text) continue;
    if (text.includes('\0')) throw usageError(`${shownPath} is not UTF-8 text. Save it as UTF-8.`);
    if (isJson === undefined && /^(\[\s*(\{|$)|\{$)/.test(text))
      throw usageError(`${shownPath} looks like one JSON document. Write one object on each line.`);
    isJson ??= /\.(jsonl|ndjson)$/i.test(shownPath) || /^\{\s*"/.test(text);
    const { id, prompt, problem } = isJson ? fromJson(text, line) : { id: line, prompt: text, problem: undefined };
    const promptHash = digestOf(problem ? text : prompt, 12);
    yield { id, line, prompt, promptHash, problem: problem && `${shownPath}:${line}: ${problem}` };
  }
}

function fromJson(text: string, line: number): Pick<Item, 'id' | 'prompt' | 'problem'> {
  const value = parseJson(text);
  const bad = (problem: string, id: Id = `line ${line}`): Pick<Item, 'id' | 'prompt' | 'problem'> => ({
    id,
    prompt: '',
    problem,
  });
  if (!isObject(value)) return bad('not a JSON object. Write {"id": …, "prompt": "…"}.');
  const { id = `line ${line}`, prompt } = value;
  if (typeof id !== 'string' && typeof id !== 'number') return bad('"id" must be a string or a number.');
  if (typeof id === 'number' && Math.abs(id) > Number.MAX_SAFE_INTEGER)
    return bad('this "id" is too large to be kept exactly. Put it in quotes.');
  return typeof prompt === 'string' && prompt.trim()
    ? { id, prompt }
    : bad('"prompt" must be text that is not empty.', id);
}
