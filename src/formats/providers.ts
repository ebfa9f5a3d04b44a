export type ImageType = 'image/png' | 'image/jpeg' | 'image/webp' | 'image/gif';

/** What one provider accepts, where providers differ. */
export interface ProviderRules {
  /** The most tools in one request. */
  maxTools: number;
  /** Keywords that the provider may refuse, which are put in words instead. */
  restated: readonly string[];
  /** The property names that it accepts, where it has a rule. */
  propertyName?: RegExp;
  imageTypes: readonly ImageType[];
  /** The longest image, in characters of base64. */
  maxImageLength: number;
}

const MIB = 1024 * 1024;
const STILL_IMAGES = ['image/png', 'image/jpeg', 'image/webp'] as const;
const ALL_IMAGES = [...STILL_IMAGES, 'image/gif'] as const;
const CLAUDE_PROPERTY = /^[a-zA-Z0-9_.-]{1,64}$/;

// Local servers compile a schema into a grammar, which fails on many patterns and on large counts.
const grammar: ProviderRules = {
  maxTools: 128,
  restated: ['pattern', 'minLength', 'maxLength', 'minItems', 'maxItems'],
  imageTypes: ['image/png', 'image/jpeg'],
  maxImageLength: 20 * MIB,
};

export const PROVIDER_RULES = {
  openai: { maxTools: 128, restated: [], imageTypes: ALL_IMAGES, maxImageLength: 20 * MIB },
  anthropic: {
    maxTools: Number.POSITIVE_INFINITY,
    restated: [],
    propertyName: CLAUDE_PROPERTY,
    imageTypes: ALL_IMAGES,
    maxImageLength: 5 * MIB,
  },
  google: { maxTools: 512, restated: [], imageTypes: STILL_IMAGES, maxImageLength: 20 * MIB },
  // Any of the three above may be behind it.
  openrouter: {
    maxTools: 128,
    restated: [],
    propertyName: CLAUDE_PROPERTY,
    imageTypes: STILL_IMAGES,
    maxImageLength: 5 * MIB,
  },
  ollama: grammar,
  compatible: grammar,
} satisfies Record<string, ProviderRules>;

export type ProviderName = keyof typeof PROVIDER_RULES;
