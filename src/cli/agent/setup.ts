// The one place where flags become an agent.

import { type Agent, type Approve, createAgent, defaultModel, type RunResult } from '../../agent/index.js';
import { findConfigs, loadConfig } from '../../config/index.js';
import type { Client } from '../../index.js';
import { isObject, type JsonObject, parseJson } from '../../json.js';
import { readText } from '../../storage/reading.js';
import { downloadOptions } from '../downloads.js';
import { usageError } from '../failure.js';
import type { Flags } from '../flags.js';
import { sourceOf } from '../input.js';
import type { Setup } from '../setup.js';

export const WAYS_TO_A_MODEL = `No model is set up. Any one of these will do:
  - Set ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY or OPENROUTER_API_KEY.
  - On this computer, with no key or other program: --model local
  - With Ollama running: --model ollama/NAME
  - For any OpenAI-compatible server: --model compatible/NAME --base-url URL
Tools can be listed and called without a model.`;

/** The flags, with the model filled in from the variables, the config or a provider's key, if any gives one. */
export async function withModel(flags: Flags, setup: Setup): Promise<Flags> {
  const named = flags.model ?? (process.env.TOOLBAY_MODEL?.trim() || setup.model || (await usersModel(setup)));
  // Otherwise whichever key happens to be set would be sent to that address.
  if (flags.baseUrl && !named) throw usageError('--base-url needs a model too, such as --model compatible/NAME.');
  return { ...flags, model: named ?? defaultModel() };
}

/** Naming the servers does not take the user's model away. */
async function usersModel({ files }: Setup): Promise<string | undefined> {
  const { user } = findConfigs();
  return user && !files.includes(user) ? (await loadConfig({ files: [user], keepVariables: true })).model : undefined;
}

export function requireModel({ model }: Flags): string {
  if (model === undefined) throw usageError(WAYS_TO_A_MODEL);
  return model;
}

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

/** Why a run that did not throw has no whole answer, if it has none. */
export function shortfallOf({ stopReason, steps }: RunResult): string | undefined {
  if (stopReason === 'max-steps') return `The model had no answer after ${steps} steps. Allow more with --max-steps.`;
  if (stopReason === 'length') return "The answer was cut off at the model's output limit. Raise --max-output-tokens.";
  if (stopReason === 'content-filter') return "The provider's content filter stopped the answer.";
  return undefined;
}
