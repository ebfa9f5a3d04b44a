// The one place where flags become an agent.

import { type Agent, type Approve, createAgent } from '../../agent/index.js';
import type { Client } from '../../index.js';
import { isObject, type JsonObject, parseJson } from '../../json.js';
import { readText } from '../../storage/reading.js';
import { downloadOptions } from '../downloads.js';
import { usageError } from '../failure.js';
import type { Flags } from '../flags.js';
import { sourceOf } from '../input.js';
import { requireModel } from './model-choice.js';

export function agentFor(client: Client, flags: Flags, approve: Approve): Agent {
  const { system, baseUrl, maxSteps, maxOutputTokens, contextTokens, toolSearch, pin: pinTools, embed } = flags;
  const context = { maxOutputTokens, contextTokens, toolSearch, pinTools, embed };
  return createAgent({
    client,
    model: requireModel(flags),
    approve,
    system,
    baseUrl,
    maxSteps,
    ...context,
    ...downloadOptions(flags),
  });
}

export async function outputSchemaOf({ outputSchema }: Flags): Promise<JsonObject | undefined> {
  if (outputSchema === undefined) return undefined;
  const schema = parseJson(
    outputSchema.trimStart().startsWith('{') ? outputSchema : await readText(sourceOf(outputSchema.replace(/^@/, ''))),
  );
  if (!isObject(schema)) throw usageError('--output-schema must be a JSON Schema object, or a file that holds one.');
  return schema;
}
