import type {
  LanguageModelV3FilePart,
  LanguageModelV3Message,
  LanguageModelV3Prompt,
  LanguageModelV3TextPart,
  LanguageModelV3ToolResultOutput,
  SharedV3ProviderOptions,
} from '@ai-sdk/provider';
import { remember } from '../collections.js';
import { digestOf } from '../digest.js';
import type { ProviderName } from '../formats/providers.js';
import { contentParts, imagesApart, type ResultPart, resultParts } from '../formats/result.js';
import { wellFormed } from '../text.js';
import type { AssistantMessage, AssistantPart, ModelRequest, ToolMessage, UserMessage } from './model.js';

type UserPart = LanguageModelV3TextPart | LanguageModelV3FilePart;
type ReplyParts = Extract<LanguageModelV3Message, { role: 'assistant' }>['content'];

interface Result {
  output: LanguageModelV3ToolResultOutput;
  /** What the result itself cannot hold. */
  afterwards: UserPart[];
}

export interface PromptRules {
  model: string;
  provider: ProviderName;
  imagesInResults: boolean;
  bindsReasoning: boolean;
}

/** Writes conversations as one model takes them. Each question and result is converted once. */
export class PromptWriter {
  readonly #rules: PromptRules;
  readonly #questions = new WeakMap<UserMessage, UserPart[]>();
  readonly #results = new WeakMap<ToolMessage, Result>();

  constructor(rules: PromptRules) {
    this.#rules = rules;
  }

  write({ system, messages, setupAt = 0 }: ModelRequest): LanguageModelV3Prompt {
    const { model, bindsReasoning } = this.#rules;
    const prompt: LanguageModelV3Prompt = system ? [{ role: 'system', content: wellFormed(system) }] : [];
    let native = false;
    let afterwards: UserPart[] = [];

    for (const [index, message] of messages.entries()) {
      if (message.role === 'user') {
        const content = remember(this.#questions, message, () => this.#question(message));
        if (content.length > 0) prompt.push({ role: 'user', content });
      } else if (message.role === 'assistant') {
        native = message.model === model;
        prompt.push(...reply(message, native, native && !(bindsReasoning && index < setupAt)));
      } else {
        const result = remember(this.#results, message, () => this.#result(message));
        const part = {
          type: 'tool-result',
          ...callLabel(message.callId, message.name, native),
          output: result.output,
        } as const;
        const last = prompt.at(-1);
        if (last?.role === 'tool') last.content.push(part);
        else prompt.push({ role: 'tool', content: [part] });
        afterwards.push(...result.afterwards);
        if (afterwards.length === 0 || messages[index + 1]?.role === 'tool') continue;
        prompt.push({ role: 'user', content: afterwards });
        afterwards = [];
      }
    }
    return prompt;
  }

  #question({ content }: UserMessage): UserPart[] {
    return contentParts(
      typeof content === 'string' ? [{ type: 'text', text: content }] : content,
      this.#rules.provider,
    ).map(userPart);
  }

  #result({ name, result }: ToolMessage): Result {
    const parts = resultParts(result, this.#rules.provider);
    const { text, images } = imagesApart(parts);
    if (images.length === 0)
      return { output: { type: result.isError ? 'error-text' : 'text', value: text }, afterwards: [] };
    if (this.#rules.imagesInResults) {
      const value = parts.map((part) => (part.type === 'text' ? part : { ...part, type: 'image-data' as const }));
      return { output: { type: 'content', value }, afterwards: [] };
    }
    const afterwards: UserPart[] = [{ type: 'text', text: `From the result of ${name}:` }, ...images.map(userPart)];
    return { output: { type: 'text', value: text }, afterwards };
  }
}

function userPart(part: ResultPart): UserPart {
  return part.type === 'text' ? part : { ...part, type: 'file' };
}

/**
 * @param native The model is reading its own reply.
 * @param signed Its reasoning and signatures are still good.
 */
function reply({ content }: AssistantMessage, native: boolean, signed: boolean): LanguageModelV3Message[] {
  const parts = content.flatMap((part): ReplyParts => {
    const providerOptions = signed ? optionsOf(part) : undefined;
    if (part.type === 'reasoning') return signed ? [{ type: 'reasoning', text: part.text, providerOptions }] : [];
    if (part.type === 'text') return part.text.trim() ? [{ type: 'text', text: part.text, providerOptions }] : [];
    // Providers refuse arguments that are not an object. The call's result quotes them.
    const input = typeof part.arguments === 'string' ? {} : part.arguments;
    return [{ type: 'tool-call', ...callLabel(part.id, part.name, native), input, providerOptions }];
  });
  if (parts.every(({ type }) => type === 'reasoning')) return [];
  const whole = signed ? content[0]?.providerData?.message : undefined;
  return [
    {
      role: 'assistant',
      content: parts,
      providerOptions: whole && ({ openaiCompatible: whole } as SharedV3ProviderOptions),
    },
  ];
}

/** The compatible package files Gemini's signature under the provider's name, but reads it back from "google". */
function optionsOf({ providerData }: AssistantPart): SharedV3ProviderOptions | undefined {
  const relayed = providerData?.compatible ?? providerData?.openrouter;
  return (relayed ? { google: relayed } : providerData) as SharedV3ProviderOptions | undefined;
}

/** A name that a model made up, or another provider's id, may be one that this provider refuses. */
function callLabel(id: string, name: string, native: boolean): { toolCallId: string; toolName: string } {
  const portable = native || /^[\w-]{1,40}$/.test(id);
  return {
    toolCallId: portable ? id : digestOf(id, 32),
    toolName: name.replace(/[^\w-]/g, '_').slice(0, 64) || '_',
  };
}
