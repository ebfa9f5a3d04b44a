// Checks and pieces that the stand-in APIs share. Nothing here comes from src/, so the two can disagree.
import { createHash } from 'node:crypto';

export class Refusal extends Error {
  constructor(message, status = 400) {
    super(message);
    this.status = status;
  }
}

export function demand(condition, message, status) {
  if (!condition) throw new Refusal(message, status);
}

export const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

export function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function demandKnownFields(object, fields, where) {
  for (const field of Object.keys(object)) demand(fields.includes(field), `${where}: unknown field '${field}'.`);
}

export function checkTools(tools, { pattern, most = Number.POSITIVE_INFINITY, checkSchema }) {
  demand(tools.length <= most, `tools: ${tools.length} tools are more than the ${most} allowed.`);
  const seen = new Set();
  for (const { name, schema } of tools) {
    demand(typeof name === 'string' && pattern.test(name), `tools: the name '${name}' does not match ${pattern}.`);
    demand(!seen.has(name), `tools: the name '${name}' is not unique.`);
    seen.add(name);
    checkSchema?.(schema, `Invalid schema for '${name}'`);
  }
}

/** Every call has one result before anything else is said, and every result has a call. */
export function checkPairing(messages) {
  const open = new Set();
  const demandAnswered = () => demand(open.size === 0, `These calls have no result after them: ${[...open]}.`);
  for (const { role, id, calls = [] } of messages) {
    if (role === 'tool') demand(open.delete(id), `The result for '${id}' follows no unanswered call.`);
    else demandAnswered();
    for (const call of calls) {
      demand(call.id && !open.has(call.id), `The call id '${call.id}' is empty or not unique.`);
      open.add(call.id);
    }
  }
  demandAnswered();
}

/** A signature that any stand-in can verify, so that a conversation can move from one to another. */
export function sign(...values) {
  const sorted = (_, value) =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return createHash('sha256').update(JSON.stringify(values, sorted)).digest('base64');
}

/** Text streams in two pieces, so that a client must join them and a stream can break between them. */
export function halves(text = '') {
  const characters = [...text];
  const middle = Math.ceil(characters.length / 2);
  return [characters.slice(0, middle).join(''), characters.slice(middle).join('')].filter(Boolean);
}

/** Joins parts of the form `{ text }` or `{ media }` into the content of one neutral message. */
export function joinParts(parts) {
  return {
    text: parts.flatMap(({ text }) => text ?? []).join('\n'),
    media: parts.flatMap(({ media }) => media ?? []),
  };
}

export const imageTypes = ['image/jpeg', 'image/png', 'image/gif', 'image/webp'];
