import type { LanguageModelV3StreamPart, LanguageModelV3Usage, SharedV3Warning } from '@ai-sdk/provider';
import { parseArguments } from '../formats/outcome.js';
import type { AssistantPart, ModelEvent, ModelReply, ProviderData, ReasoningPart, TextPart, Usage } from './model.js';

type Finish = Extract<LanguageModelV3StreamPart, { type: 'finish' }>;

// The packages file these under "other", together with compatible servers' own words for an ordinary end.
const FAILED_ENDING =
  /^(error|OTHER|LANGUAGE|UNEXPECTED_TOOL_CALL|TOO_MANY_TOOL_CALLS|NO_IMAGE|IMAGE_\w+|schema_enforcement_failed)$/;

/** Passes a provider's stream on as progress, and ends with the reply. Throws unless the stream was complete. */
export async function* readReply(
  stream: AsyncIterable<LanguageModelV3StreamPart>,
  onActivity: () => void,
): AsyncGenerator<ModelEvent> {
  const content: AssistantPart[] = [];
  const open = new Map<string, TextPart | ReasoningPart>();
  let finish: Finish | undefined;

  for await (const part of stream) {
    onActivity();
    switch (part.type) {
      case 'text-start':
      case 'reasoning-start':
      case 'text-delta':
      case 'reasoning-delta':
      case 'text-end':
      case 'reasoning-end': {
        const type: 'text' | 'reasoning' = part.type.startsWith('text') ? 'text' : 'reasoning';
        const key = `${type} ${part.id}`;
        const known = part.type.endsWith('start') ? undefined : open.get(key);
        const block: TextPart | ReasoningPart = known ?? { type, text: '' };
        if (!known) content.push(block);
        open.set(key, block);
        keep(block, part.providerMetadata);
        if ('delta' in part && part.delta) {
          block.text += part.delta;
          yield { type, text: part.delta };
        }
        break;
      }
      case 'tool-call': {
        const call: AssistantPart = {
          type: 'tool-call',
          id: part.toolCallId,
          name: part.toolName,
          arguments: parseArguments(part.input) ?? part.input,
        };
        keep(call, part.providerMetadata);
        content.push(call);
        break;
      }
      case 'stream-start':
        for (const warning of part.warnings) yield { type: 'warning', message: describe(warning) };
        break;
      case 'error':
        throw part.error;
      case 'finish':
        finish = part;
    }
  }
  yield toReply(content, finish);
}

function toReply(content: AssistantPart[], finish: Finish | undefined): ModelReply {
  const { unified, raw } = finish?.finishReason ?? {};
  // A provider package reports a stream that simply stopped as "other", with no reason from the provider.
  if (!finish || (unified === 'other' && raw === undefined)) throw new Error('the reply broke off before its end');
  if (unified === 'error' || (unified === 'other' && FAILED_ENDING.test(raw ?? '')))
    throw new Error(`the reply ended with ${raw ?? 'an error'}`);
  // OpenRouter's reasoning details belong to the message as a whole, which its first part stands for.
  const details = finish.providerMetadata?.openaiCompatible;
  if (details && content[0]) keep(content[0], { message: details });
  const cutOff = unified === 'length' || unified === 'content-filter' ? unified : undefined;
  return { type: 'reply', content, cutOff, usage: toUsage(finish.usage) };
}

/** Later values win: OpenAI's first copy of encrypted reasoning may be partial. */
function keep(part: AssistantPart, data: ProviderData | undefined): void {
  for (const [provider, values] of Object.entries(data ?? {})) {
    const present = Object.entries(values).filter(([, value]) => value !== undefined && value !== null);
    if (present.length === 0) continue;
    part.providerData ??= {};
    part.providerData[provider] = {
      ...part.providerData[provider],
      ...JSON.parse(JSON.stringify(Object.fromEntries(present))),
    };
  }
}

function describe(warning: SharedV3Warning): string {
  if (warning.type === 'other') return warning.message;
  return warning.details ?? `The model does not support ${warning.feature}.`;
}

function toUsage({ inputTokens, outputTokens }: LanguageModelV3Usage): Partial<Usage> {
  return {
    inputTokens: inputTokens.total,
    outputTokens: outputTokens.total,
    cacheReadTokens: inputTokens.cacheRead,
    cacheWriteTokens: inputTokens.cacheWrite,
    reasoningTokens: outputTokens.reasoning,
  };
}
