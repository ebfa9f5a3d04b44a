import { type SchemaDraft, Validator } from '@cfworker/json-schema';
import { messageOf } from '../errors.js';
import { isObject, type JsonObject } from '../json.js';
import { withinTime } from './deadline.js';
import { explain } from './explain.js';
import { compiles, repair } from './repair.js';
import { walk } from './subschemas.js';

/** Says what is wrong with a value, naming the fields; `undefined` when nothing is. */
export type Check = (value: unknown) => string | undefined;

const TIME_LIMIT_MS = 250;
const CAN_STALL = ['pattern', 'patternProperties', 'uniqueItems', '$ref', '$dynamicRef', '$recursiveRef'];
const DEEPEST_PLAIN_VALUE = 100;
// Once repaired, drafts 3 to 6 read as draft 7.
const DRAFTS: readonly [RegExp, SchemaDraft][] = [
  [/json-schema\.org\/draft-0[3-7]\/schema/, '7'],
  [/json-schema\.org\/draft\/2019-09\/schema/, '2019-09'],
  [/json-schema\.org\/(draft\/2020-12\/)?schema/, '2020-12'],
];

/**
 * Checks values, as they would be sent in JSON, against a schema, which is compiled at the first check.
 * A schema that cannot be applied accepts everything from then on, and `onUnchecked` hears why, once.
 */
export function createCheck(schema: JsonObject, onUnchecked?: (reason: string) => void): Check {
  let check: Check | undefined;
  return (value) => {
    let sent = value;
    try {
      if (!isPlainJson(value, 0)) sent = JSON.parse(JSON.stringify(value) ?? 'null');
    } catch (error) {
      return `the value cannot be written as JSON (${firstLineOf(error)})`;
    }
    try {
      check ??= compile(schema);
      return check(sent);
    } catch (error) {
      check = acceptAll;
      const timedOut = isObject(error) && error.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
      onUnchecked?.(timedOut ? `checking took more than ${TIME_LIMIT_MS} ms` : firstLineOf(error));
      return undefined;
    }
  };
}

const acceptAll: Check = () => undefined;

function compile(original: JsonObject): Check {
  // The validator writes into the schema, and needs each subschema to be an object of its own.
  const { $schema, ...schema }: JsonObject = JSON.parse(JSON.stringify(original));
  const draft = draftOf($schema);
  let [canStall, isLoosened] = [false, false];
  for (const part of walk(schema)) {
    repair(part);
    isLoosened = dropForeignPatterns(part) || 'format' in part || isLoosened;
    canStall ||= CAN_STALL.some((keyword) => keyword in part);
  }
  if (isLoosened) for (const part of walk(schema)) dropNegations(part);
  const validator = new Validator(schema, { draft, shortCircuit: false, formatAssertions: false });
  const check: Check = (value) => {
    const { valid, errors } = validator.validate(value);
    return valid ? undefined : explain(errors, schema, value);
  };
  return canStall ? (value) => withinTime(TIME_LIMIT_MS, () => check(value)) : check;
}

/** With no dialect named, the validator reads the keywords of every draft. */
function draftOf(dialect: unknown): SchemaDraft | undefined {
  if (!dialect) return undefined;
  const draft = DRAFTS.find(([uri]) => uri.test(String(dialect)))?.[1];
  if (!draft) throw new Error(`the schema's dialect, ${JSON.stringify(dialect)}, is unknown`);
  return draft;
}

/** Whether there were any. */
function dropForeignPatterns(schema: JsonObject): boolean {
  const hasForeignValue = 'pattern' in schema && !compiles(schema.pattern);
  const hasForeignName = isObject(schema.patternProperties) && !Object.keys(schema.patternProperties).every(compiles);
  if (hasForeignValue) delete schema.pattern;
  // Without the patterns, there is no telling which properties are additional.
  for (const keyword of hasForeignName ? ['patternProperties', 'additionalProperties', 'unevaluatedProperties'] : [])
    delete schema[keyword];
  return hasForeignValue || hasForeignName;
}

/** Where formats or patterns go unchecked, a good value can seem to fit a form that it must not. */
function dropNegations(schema: JsonObject): void {
  if (schema.oneOf) schema.allOf = [...(Array.isArray(schema.allOf) ? schema.allOf : []), { anyOf: schema.oneOf }];
  for (const keyword of [
    'oneOf',
    'not',
    'if',
    'then',
    'else',
    'maxContains',
    'unevaluatedProperties',
    'unevaluatedItems',
  ])
    delete schema[keyword];
}

/** Whether JSON would carry the value unchanged. It drops `undefined`, and turns dates into text and NaN into null. */
function isPlainJson(value: unknown, depth: number): boolean {
  if (typeof value === 'number') return Number.isFinite(value);
  if (typeof value === 'string' || typeof value === 'boolean' || value === null) return true;
  if (typeof value !== 'object' || depth > DEEPEST_PLAIN_VALUE) return false;
  if (!Array.isArray(value) && Object.getPrototypeOf(value) !== Object.prototype) return false;
  for (const member of Array.isArray(value) ? value : Object.values(value)) {
    if (!isPlainJson(member, depth + 1)) return false;
  }
  return true;
}

function firstLineOf(error: unknown): string {
  return messageOf(error).replace(/(\n| {2}Absolute URI).*/s, '');
}
