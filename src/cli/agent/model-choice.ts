import { defaultModel } from '../../agent/index.js';
import { findConfigs, loadConfig } from '../../config/index.js';
import { usageError } from '../failure.js';
import type { Flags } from '../flags.js';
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
