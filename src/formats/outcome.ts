import { untilAborted } from '../abort.js';
import { messageOf } from '../errors.js';
import { isObject, type JsonObject, parseJson, roundedNumberIn } from '../json.js';
import { shortened } from '../text.js';
import type { Tool, ToolResult } from '../tool.js';
import type { Approver } from './approval.js';

const LONGEST_ECHO = 200;

export interface Attempt {
  /** Without a tool, the call needs no approval. */
  tool?: Tool;
  /** As the model gave them: an object, or JSON text. */
  arguments: unknown;
  /** The reply ended in the middle of this call. */
  cutOff?: boolean;
  approver: Approver;
  signal?: AbortSignal;
  /** Makes the call, once it is approved. */
  invoke: (args: JsonObject) => Promise<ToolResult>;
}

export interface Outcome {
  result: ToolResult;
  denied: boolean;
}

/** Approves and makes one call. Never rejects: whatever happens, the model gets a result that says so. */
export async function settleCall({ tool, cutOff, approver, signal, invoke, ...call }: Attempt): Promise<Outcome> {
  const failure = (text: string, denied = false): Outcome => ({ result: errorResult(text), denied });
  if (cutOff) return failure('This call was not run: the reply was cut off before the call was complete.');
  const args = parseArguments(call.arguments);
  if (!args) {
    const given = typeof call.arguments === 'string' ? call.arguments : JSON.stringify(call.arguments);
    const rounded = roundedNumberIn(given);
    const problem = rounded
      ? `${shortened(rounded, LONGEST_ECHO)} is too large to send exactly as a number. Give it as a string.`
      : `its arguments must be one JSON object. Got: ${shortened(given, LONGEST_ECHO)}`;
    return failure(`This call was not run: ${problem}`);
  }
  let started = false;
  try {
    const approved = !tool || (await untilAborted(signal, () => approver({ tool, arguments: args, signal })));
    signal?.throwIfAborted();
    if (!approved) return failure('This call was not approved, so it was not run. Do not repeat it.', true);
    started = true;
    return { result: await untilAborted(signal, () => invoke(args)), denied: false };
  } catch (error) {
    if (!started) return failure(`This call was not run: ${signal?.aborted ? 'it was cancelled.' : messageOf(error)}`);
    return failure(signal?.aborted ? 'This call was cancelled as it ran. It may have taken effect.' : messageOf(error));
  }
}

/** A model's arguments as an object, or `undefined` where they are not exactly one. No arguments at all are `{}`. */
export function parseArguments(given: unknown): JsonObject | undefined {
  if (typeof given === 'string' && roundedNumberIn(given)) return undefined;
  const value = typeof given === 'string' ? parseJson(given.trim() || '{}') : (given ?? {});
  return value === null ? {} : isObject(value) ? value : undefined;
}

export function errorResult(text: string): ToolResult {
  return { content: [{ type: 'text', text }], isError: true, text };
}

/** What an application's own function returned, as a result: text as it is, a tool result as it is, the rest as JSON. */
export function toResult(value: unknown): ToolResult {
  if (isToolResult(value)) return value;
  const text = typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
  return { content: [{ type: 'text', text }], text };
}

function isToolResult(value: unknown): value is ToolResult {
  return isObject(value) && typeof value.text === 'string' && Array.isArray(value.content);
}
