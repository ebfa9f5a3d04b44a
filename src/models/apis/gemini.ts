import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { gemini } from '../../formats/gemini.js';
import type { Api } from '../api.js';

const MODES = { auto: 'AUTO', none: 'NONE', required: 'ANY' };

export const api: Api = {
  connect: (modelId, { name: _, ...settings }) => createGoogleGenerativeAI(settings)(modelId),
  tools: gemini.tools,
  choose: (choice) => ({
    toolConfig: {
      functionCallingConfig:
        typeof choice === 'string' ? { mode: MODES[choice] } : { mode: 'ANY', allowedFunctionNames: [choice.name] },
    },
  }),
  // An alias such as "gemini-flash-latest" does not say which generation it is.
  imagesInResults: (modelId) => /gemini-[3-9]/.test(modelId),
};
