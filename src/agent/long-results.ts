// A long result stays whole in the conversation. The model gets a preview, and reads on from there.
import type { ToolMessage } from '../models/model.js';
import { resultText, startOf, tokensIn } from './budget.js';
import { READ_RESULT } from './built-in-tools.js';

const PREVIEW_SHARE = 0.4;
const ENDING_LENGTH = 400;
const AROUND_MATCH = 200;
/** What the line that says how to go on may take. */
const NOTE_TOKENS = 60;

export function withPreview(message: ToolMessage, budgetTokens: number): ToolMessage {
  const text = resultText(message);
  if (message.name === READ_RESULT.name || tokensIn(text) <= budgetTokens) return message;
  const start = startOf(text, budgetTokens * PREVIEW_SHARE);
  const ending = text.slice(-Math.min(ENDING_LENGTH, Math.ceil(start.length / 8)));
  const how = `call ${READ_RESULT.name} with id "${message.callId}", and with offset ${start.length} or a search`;
  const note = `[Truncated: this result has ${text.length} characters. For the rest, ${how}. It ends:]`;
  return { ...message, preview: `${start}\n${note}\n${ending}` };
}

export function readResult(
  message: ToolMessage,
  { offset = 0, search }: { offset?: number; search?: string },
  budgetTokens: number,
): string {
  const text = resultText(message);
  const room = Math.max(budgetTokens - NOTE_TOKENS, budgetTokens / 2);
  const from = Math.max(0, offset);
  if (search) return findIn(text, search, from, room);
  const page = startOf(text.slice(from, from + room * 4), room);
  const end = from + page.length;
  return `${page}\n[${end < text.length ? `Go on at offset ${end} of ${text.length}.` : 'End of the result.'}]`;
}

function findIn(text: string, search: string, from: number, room: number): string {
  const pattern = new RegExp(search.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'gi');
  pattern.lastIndex = from;
  const places: string[] = [];
  for (let match = pattern.exec(text), used = 0; match; match = pattern.exec(text)) {
    // The match's line, or its surroundings where the line is long.
    const before = text.slice(Math.max(0, match.index - AROUND_MATCH), match.index).replace(/^.*\n/s, '');
    const after = text.slice(pattern.lastIndex, pattern.lastIndex + AROUND_MATCH).replace(/\n.*$/s, '');
    const place = `[offset ${match.index - before.length}] ${before}${match[0]}${after}`;
    used += tokensIn(place);
    if (used > room && places.length > 0)
      return `${places.join('\n')}\n[More follow: search again from offset ${match.index}.]`;
    places.push(place);
    pattern.lastIndex += after.length;
  }
  return places.join('\n') || `The text was not found after offset ${from}. The search is literal, so try fewer words.`;
}
