// The stand-in is only as good as its likeness, so the providers' own clients must be able to talk to it.
import { createAnthropic } from '@ai-sdk/anthropic';
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startModelServer } from '../model-server.js';

const schema = { type: 'object', properties: { city: { type: 'string' } } };
const question = { role: 'user', content: 'Weather?' };
const lookUp = { reasoning: 'Look.', text: 'Checking.', calls: [{ name: 'weather', args: { city: 'Oslo' } }] };
const twoSteps = [lookUp, ({ results: [result] }) => `${result.name}: ${result.text}`];

async function start(script) {
  const model = await startModelServer(script);
  onTestFinished(model.close);
  return { ...model, at: (path) => ({ apiKey: model.apiKey, baseURL: model.url + path }) };
}

describe.each([false, true])('an official client, with streaming %s,', (stream) => {
  test('finishes a tool round on Chat Completions', async () => {
    const { completions } = new OpenAI((await start(twoSteps)).at('/v1')).chat;
    const ask = async (messages) => {
      const body = { model: 'gpt-4.1', messages, tools: [{ type: 'function', function: { name: 'weather' } }] };
      return (await (stream ? completions.stream(body).finalChatCompletion() : completions.create(body))).choices[0];
    };
    const { message } = await ask([question]);
    expect(message.tool_calls[0].function.arguments).toBe('{"city":"Oslo"}');
    const result = { role: 'tool', tool_call_id: message.tool_calls[0].id, content: 'Snow' };
    expect((await ask([question, message, result])).message.content).toBe('weather: Snow');
  });

  test('finishes a tool round on Responses', async () => {
    const { responses } = new OpenAI((await start(twoSteps)).at('/v1'));
    const ask = (input) => {
      const body = { model: 'gpt-6-sol', store: false, input, tools: [{ type: 'function', name: 'weather' }] };
      return stream ? responses.stream(body).finalResponse() : responses.create(body);
    };
    const { output } = await ask([question]);
    expect(output.map(({ type }) => type)).toEqual(['reasoning', 'message', 'function_call']);
    const result = { type: 'function_call_output', call_id: output[2].call_id, output: 'Snow' };
    expect((await ask([question, ...output, result])).output[0].content[0].text).toBe('weather: Snow');
  });

  test('finishes a tool round on Messages', async () => {
    const client = new Anthropic((await start(twoSteps)).at(''));
    const ask = (messages) => {
      const tools = [{ name: 'weather', input_schema: schema }];
      const body = { model: 'claude-sonnet-5-6', max_tokens: 100, messages, tools };
      return stream ? client.messages.stream(body).finalMessage() : client.messages.create(body);
    };
    const { role, content } = await ask([question]);
    expect(content[2].input).toEqual({ city: 'Oslo' });
    const result = { role: 'user', content: [{ type: 'tool_result', tool_use_id: content[2].id, content: 'Snow' }] };
    expect((await ask([question, { role, content }, result])).content[0].text).toBe('weather: Snow');
  });
});

describe.each([
  ['OpenAI Responses', (at) => createOpenAI(at('/v1')).responses('gpt-5.5')],
  ['OpenAI Chat', (at) => createOpenAI(at('/v1')).chat('gpt-4.1')],
  ['a compatible server', (at) => createOpenAICompatible({ name: 'other', includeUsage: true, ...at('/v1') })('any')],
  ['Anthropic', (at) => createAnthropic(at('/v1'))('claude-sonnet-5-6')],
  ['Gemini', (at) => createGoogleGenerativeAI(at('/v1beta'))('gemini-3.8-flash')],
])("the AI SDK's provider for %s", (_, connect) => {
  const prompt = [
    { role: 'system', content: 'Be brief.' },
    { role: 'user', content: [{ type: 'text', text: 'Weather?' }] },
  ];
  const tools = [{ type: 'function', name: 'weather', inputSchema: schema }];
  const options = { prompt, tools, providerOptions: { openai: { store: false } } };

  async function streamed(reply) {
    const parts = [];
    const model = connect((await start([reply])).at);
    try {
      for await (const part of (await model.doStream(options)).stream) parts.push(part);
    } catch (error) {
      parts.push({ type: 'error', error });
    }
    return (type) => parts.filter((part) => part.type === type);
  }

  test('finishes a tool round, seen in the same neutral view', async () => {
    const server = await start(twoSteps);
    const model = connect(server.at);
    const content = (await model.doGenerate(options)).content.map(({ providerMetadata, ...part }) => ({
      ...part,
      ...(part.input && { input: JSON.parse(part.input) }),
      providerOptions: providerMetadata,
    }));
    const { toolCallId, toolName } = content.at(-1);
    const result = { type: 'tool-result', toolCallId, toolName, output: { type: 'text', value: 'Snow' } };
    const history = [...prompt, { role: 'assistant', content }, { role: 'tool', content: [result] }];
    expect((await model.doGenerate({ ...options, prompt: history })).content[0].text).toBe('weather: Snow');
    expect(server.requests[1]).toMatchObject({
      system: 'Be brief.',
      question: 'Weather?',
      tools: [{ name: 'weather', schema }],
      messages: [{ role: 'user' }, { role: 'assistant', text: 'Checking.', calls: lookUp.calls }, { role: 'tool' }],
    });
  });

  test('streams text, a call and usage', async () => {
    const parts = await streamed({ ...lookUp, usage: { input: 30, output: 7, cached: 20 } });
    expect(parts('error')).toEqual([]);
    expect(parts('text-delta').map(({ delta }) => delta)).toEqual(['Check', 'ing.']);
    expect(parts('tool-call')).toMatchObject([{ toolName: 'weather', input: '{"city":"Oslo"}' }]);
    const usage = { inputTokens: { total: 30, cacheRead: 20 }, outputTokens: { total: 7 } };
    expect(parts('finish')).toMatchObject([{ finishReason: { unified: 'tool-calls' }, usage }]);
  });

  test('sees the token limit', async () => {
    const parts = await streamed({ text: 'Half', finish: 'length' });
    expect(parts('finish')[0].finishReason.unified).toBe('length');
  });

  test('sees a stream break', async () => {
    const parts = await streamed({ ...lookUp, breakAfter: 'text' });
    expect([parts('error').length, parts('tool-call').length, parts('finish').length]).toEqual([1, 0, 0]);
  });

  test('sees a scripted failure with its headers', async () => {
    const parts = await streamed({ status: 429, headers: { 'retry-after': '3' }, error: 'Slow down.' });
    const error = { statusCode: 429, message: 'Slow down.', responseHeaders: { 'retry-after': '3' } };
    expect(parts('error')).toMatchObject([{ error }]);
  });
});
