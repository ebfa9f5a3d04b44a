export interface Provider {
  /** The variables that may hold the key, in order of preference. */
  keyVariables: readonly string[];
  baseUrlVariable: string;
  /** Used when the provider's key is set and no model is named. */
  defaultModel?: string;
}

export const providers: Readonly<Record<string, Provider>> = {
  anthropic: {
    keyVariables: ['ANTHROPIC_API_KEY'],
    baseUrlVariable: 'ANTHROPIC_BASE_URL',
    defaultModel: 'claude-sonnet-5-6',
  },
  openai: { keyVariables: ['OPENAI_API_KEY'], baseUrlVariable: 'OPENAI_BASE_URL', defaultModel: 'gpt-6.2-sol' },
  google: {
    keyVariables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY'],
    baseUrlVariable: 'GOOGLE_GEMINI_BASE_URL',
    defaultModel: 'gemini-flash-latest',
  },
  openrouter: {
    keyVariables: ['OPENROUTER_API_KEY'],
    baseUrlVariable: 'OPENROUTER_BASE_URL',
    defaultModel: 'openrouter/auto',
  },
};

/** The model implied by the first provider whose usual key variable is set, as `provider/id`. */
export function defaultModel(env: NodeJS.ProcessEnv = process.env): string | undefined {
  for (const [name, { keyVariables, defaultModel }] of Object.entries(providers)) {
    if (defaultModel && keyVariables.some((variable) => env[variable]?.trim())) return `${name}/${defaultModel}`;
  }
  return undefined;
}
