import { ToolbayError } from '../../errors.js';
import { contentParts, type ResultPart, resultParts } from '../../formats/result.js';
import { adaptTools } from '../../formats/schema.js';
import { isObject, parseJson } from '../../json.js';
import type { AssistantPart, ModelProgress, ModelReply, ModelRequest } from '../model.js';
import { grammarSchema, withoutFillers } from './grammar.js';
import type { Engine } from './load.js';
import type { FunctionCall, HistoryItem } from './runtime.js';

// A small model can repeat itself for ever.
const USUAL_OUTPUT_TOKENS = 4096;

export async function generate(
  { llama, chat, sequence }: Engine,
  request: ModelRequest,
  onProgress: (progress: ModelProgress) => void,
): Promise<ModelReply> {
  const { toolChoice = 'auto', signal } = request;
  const onLeftOut = ({ message }: { message: string }): void => onProgress({ type: 'warning', message });
  const tools = toolChoice === 'none' ? [] : adaptTools(request.tools, 'compatible', { onLeftOut });
  const functions = tools.map(
    ({ name, description, parameters }) => [name, { description, params: grammarSchema(parameters) }] as const,
  );
  // The runtime cannot be told to call a function, but it can be held to a grammar whose every sentence is a call.
  const forced = functions.filter(
    ([name]) => toolChoice === 'required' || (isObject(toolChoice) && toolChoice.name === name),
  );
  const oneOf = forced.map(([name, { params }]) => ({
    type: 'object',
    properties: { functionName: { const: name }, params },
  }));
  const system =
    forced.length > 0
      ? `${request.system ?? ''}\nCall one of these functions, in JSON: ${JSON.stringify(forced)}`
      : request.system;

  const before = sequence.tokenMeter.usedOutputTokens;
  const {
    response,
    functionCalls = [],
    metadata,
    lastEvaluation,
  } = await chat.generateResponse(historyOf({ ...request, system }), {
    ...(forced.length > 0 && { grammar: await llama.createGrammarForJsonSchema({ oneOf }) }),
    ...(forced.length === 0 && functions.length > 0 && { functions: Object.fromEntries(functions) }),
    maxTokens: request.maxOutputTokens ?? USUAL_OUTPUT_TOKENS,
    ...request.providerOptions?.local,
    signal,
    onResponseChunk: ({ text, segmentType }) => {
      if (text && forced.length === 0) onProgress({ type: segmentType ? 'reasoning' : 'text', text });
    },
  });

  // The model's own window may be smaller than the one asked for.
  if (lastEvaluation.contextShiftMetadata) {
    const advice = 'Ask about less at once, or raise contextTokens if the model allows.';
    throw new ToolbayError(
      'TOO_LARGE',
      `The local model ran out of its window of ${sequence.contextSize} tokens. ${advice}`,
    );
  }

  const calls = forced.length > 0 ? [parseJson(response)].filter(isObject) : functionCalls;
  const content: AssistantPart[] = forced.length === 0 && response ? [{ type: 'text', text: response }] : [];
  for (const { functionName, params } of calls) {
    const args = withoutFillers(params, tools.find(({ name }) => name === functionName)?.parameters);
    content.push({ type: 'tool-call', id: '', name: String(functionName), arguments: isObject(args) ? args : {} });
  }
  const outputTokens = sequence.tokenMeter.usedOutputTokens - before;
  const usage = { inputTokens: Math.max(0, sequence.nextTokenIndex - outputTokens), outputTokens };
  return { type: 'reply', content, usage, cutOff: metadata.stopReason === 'maxTokens' ? 'length' : undefined };
}

/** For the runtime, a turn of the model holds its calls together with their results. */
function historyOf({ system, messages }: ModelRequest): HistoryItem[] {
  const history: HistoryItem[] = system ? [{ type: 'system', text: system }] : [];
  const calls = new Map<string, FunctionCall>();
  for (const message of messages) {
    if (message.role === 'user') {
      const { content } = message;
      history.push({ type: 'user', text: typeof content === 'string' ? content : asText(contentParts(content)) });
    } else if (message.role === 'tool') {
      Object.assign(calls.get(message.callId) ?? {}, { result: asText(resultParts(message.result)) });
    } else {
      const last = history.at(-1);
      const turn = last?.type === 'model' ? last : { type: 'model' as const, response: [] };
      if (turn !== last) history.push(turn);
      let startsNewChunk = true;
      for (const part of message.content) {
        if (part.type === 'text') turn.response.push(part.text);
        if (part.type !== 'tool-call') continue;
        const call: FunctionCall = {
          type: 'functionCall',
          name: part.name,
          params: part.arguments,
          result: '',
          startsNewChunk,
        };
        calls.set(part.id, call);
        turn.response.push(call);
        startsNewChunk = false;
      }
    }
  }
  return history;
}

function asText(parts: ResultPart[]): string {
  return parts.map((part) => (part.type === 'text' ? part.text : '[An image, which this model cannot see]')).join('\n');
}
