// The one place where flags become an agent.
import { type Agent, type Approve, createAgent, defaultModel, type RunResult } from '../../agent/index.js';
import type { Client } from '../../index.js';
import { usageError } from '../failure.js';
import type { Flags } from '../flags.js';

const WAYS_TO_A_MODEL = `No model is set up. Any one of these will do:
  - Set ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY or OPENROUTER_API_KEY.
  - With Ollama running, and no key: --model ollama/NAME
  - For any OpenAI-compatible server: --model compatible/NAME --base-url URL
Tools can be listed and called without a model.`;

export function chosenModel({ model, baseUrl }: Flags): string | undefined {
  const named = model ?? (process.env.TOOLBAY_MODEL?.trim() || undefined);
  // Otherwise whichever key happens to be set would be sent to that address.
  if (baseUrl && !named) throw usageError('--base-url needs a model too, such as --model compatible/NAME.');
  return named ?? defaultModel();
}

export function requireModel(flags: Flags): string {
  const model = chosenModel(flags);
  if (model === undefined) throw usageError(WAYS_TO_A_MODEL);
  return model;
}

export function agentFor(client: Client, flags: Flags, approve: Approve): Agent {
  const { system, baseUrl, maxSteps } = flags;
  return createAgent({ client, model: requireModel(flags), approve, system, baseUrl, maxSteps });
}

/** Why a run that did not throw has no whole answer, if it has none. */
export function shortfallOf({ stopReason, steps }: RunResult): string | undefined {
  if (stopReason === 'max-steps') return `The model had no answer after ${steps} steps. Allow more with --max-steps.`;
  if (stopReason === 'length') return "The answer was cut off at the model's output limit. Ask for less at once.";
  if (stopReason === 'content-filter') return "The provider's content filter stopped the answer.";
  return undefined;
}
