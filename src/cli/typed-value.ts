import { messageOf, ToolbayError } from '../errors.js';
import { isObject, isRounded, parseJson, roundedNumberIn } from '../json.js';
import type { SchemaView } from './schema-view.js';
import { safeLine } from './terminal-text.js';

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

export function argumentError(message: string): ToolbayError {
  return new ToolbayError('INVALID_ARGUMENTS', message);
}

/** The value that `text` stands for, where `schema` describes it. `label` names it in errors. */
export function typedValue(text: string, schema: SchemaView, label: string, inList = false): unknown {
  const { types, choices } = schema;
  if (choices.includes(text)) return text;
  const choice = choices.find((each) => JSON.stringify(each) === text);
  if (choice !== undefined) return choice;
  if (types.length === 0 && choices.length > 0) return text;
  if (types.length === 1 && types[0] === 'string') return text;

  const allows = (type: string): boolean => types.length === 0 || types.includes(type);
  const bare = text.trim();
  const json = parseJson(bare);
  if ((Array.isArray(json) && allows('array')) || (isObject(json) && allows('object'))) return exactJson(bare, label);
  if (/^(true|false)$/i.test(bare) && allows('boolean')) return bare.toLowerCase() === 'true';
  if (DECIMAL.test(bare) && (allows('number') || allows('integer'))) {
    if (!allows('string') && isRounded(bare)) throw roundingError(bare, label);
    if (!allows('string')) return Number(bare);
    // Where a string would do too, 007 and 1.10 must stay as they were typed.
    if (String(json) === text && (allows('number') || Number.isInteger(json))) return json;
  }
  if (allows('string')) return text;
  if (json === null && allows('null')) return null;
  if (allows('array') && !inList && !looksLikeBrokenList(bare)) return [typedValue(text, schema.item(0), label, true)];
  const hint = allows('object') || allows('array') ? ' Write it as JSON, inside single quotes for the shell.' : '';
  throw argumentError(`"${label}" must be of type ${types.join(' or ')}, not "${safeLine(text, 60)}".${hint}`);
}

function looksLikeBrokenList(text: string): boolean {
  return /^\[\s*["'{]/.test(text) && text.endsWith(']');
}

/** Parses JSON, refusing numbers that would reach the server changed. */
export function exactJson(text: string, label: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw argumentError(`"${label}" is not valid JSON: ${messageOf(error)}`);
  }
  const rounded = roundedNumberIn(text);
  if (rounded) throw roundingError(rounded, label);
  return value;
}

function roundingError(number: string, label: string): ToolbayError {
  return argumentError(
    `"${label}": ${safeLine(number, 40)} is too large to send exactly as a number. Send it as a string.`,
  );
}
