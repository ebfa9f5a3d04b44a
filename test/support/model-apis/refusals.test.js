// Each row spoils one thing in a conversation that is otherwise accepted.
import { describe, expect, onTestFinished, test } from 'vitest';
import { startModelServer } from '../model-server.js';

const schema = () => ({ type: 'object', properties: { city: { type: 'string' } } });
const question = () => ({ role: 'user', content: 'Weather?' });
const copies = (count, make) => Array.from({ length: count }, (_, index) => make(`tool${index}`));

const apis = {
  'Chat Completions': {
    path: '/v1/chat/completions',
    opening: () => ({
      model: 'deepseek-flash',
      messages: [question()],
      tools: [{ type: 'function', function: { name: 'weather', parameters: schema() } }],
    }),
    append: (body, { choices: [{ message }] }) =>
      body.messages.push(message, { role: 'tool', tool_call_id: message.tool_calls[0].id, content: 'Snow' }),
    faults: [
      ['a dot in a name', (body) => (body.tools[0].function.name = 'a.b'), /does not match/],
      ['129 tools', (body) => (body.tools = copies(129, (name) => ({ type: 'function', function: { name } }))), /128/],
      ['an empty tool list', (body) => (body.tools = []), /empty/],
      ['a root union', (body) => (body.tools[0].function.parameters.anyOf = [{}]), /anyOf/],
      ['no properties', (body) => delete body.tools[0].function.parameters.properties, /properties/],
      ['a bare array', (body) => (body.tools[0].function.parameters.properties.city.type = 'array'), /items/],
      ['a call without a result', (body) => body.messages.pop(), /no result/],
      ['an image as a result', (body) => (body.messages[2].content = [{ type: 'image_url' }]), /only text/],
      ['lost reasoning', (body) => delete body.messages[1].reasoning_content, /reasoning_content/],
      ['tools on a model that reasons', (body) => (body.model = 'gpt-5.6-sol'), /responses/],
    ],
  },
  Responses: {
    path: '/v1/responses',
    opening: () => ({
      model: 'gpt-6-sol',
      store: false,
      input: [question()],
      tools: [{ type: 'function', name: 'weather', parameters: schema() }],
    }),
    append: (body, { output }) =>
      body.input.push(...output, { type: 'function_call_output', call_id: output[1].call_id, output: 'Snow' }),
    faults: [
      ['a long name', (body) => (body.tools[0].name = 'a'.repeat(65)), /does not match/],
      ['a loose schema in strict mode', (body) => (body.tools[0].strict = true), /strict/],
      ['a dangling reference', (body) => (body.tools[0].parameters.properties.city = { $ref: '#/x' }), /nowhere/],
      ['a result without a call', (body) => body.input.splice(2, 1), /no unanswered call/],
      ['lost reasoning', (body) => body.input.splice(1, 1), /without its reasoning/],
      ['altered reasoning', (body) => (body.input[1].encrypted_content = 'partial'), /verified/],
    ],
  },
  Messages: {
    path: '/v1/messages',
    opening: () => ({
      model: 'claude-sonnet-5-6',
      max_tokens: 100,
      messages: [question()],
      tools: [{ name: 'weather', input_schema: schema() }],
    }),
    append: (body, { role, content }) =>
      body.messages.push(
        { role, content },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: content[1].id, content: 'Snow' }] },
      ),
    faults: [
      ['a repeated name', (body) => body.tools.push(body.tools[0]), /unique/],
      ['an old draft', (body) => (body.tools[0].input_schema.properties.city.required = true), /2020-12/],
      ['empty text', (body) => body.messages[2].content.push({ type: 'text', text: '' }), /non-whitespace/],
      ['text before results', (body) => body.messages[2].content.unshift({ type: 'text', text: 'Hi' }), /first/],
      ['a call without a result', (body) => (body.messages[2] = question()), /no result/],
      ['lost thinking', (body) => body.messages[1].content.shift(), /must come back/],
      ['altered thinking', (body) => (body.messages[1].content[0].thinking = 'Other.'), /invalid signature/],
      ['tools that changed under thinking', (body) => (body.tools[0].description = 'New.'), /different conversation/],
    ],
  },
  generateContent: {
    path: '/v1beta/models/gemini-3.8-flash:generateContent',
    opening: () => ({
      contents: [{ role: 'user', parts: [{ text: 'Weather?' }] }],
      tools: [{ functionDeclarations: [{ name: 'weather', parameters: schema() }] }],
    }),
    append: (body, { candidates: [{ content }] }) =>
      body.contents.push(content, { parts: [{ functionResponse: { name: 'weather', response: { output: 'Snow' } } }] }),
    faults: [
      ['a name that starts with a digit', (body) => (body.tools[0].functionDeclarations[0].name = '3d'), /not match/],
      ['513 tools', (body) => (body.tools[0].functionDeclarations = copies(513, (name) => ({ name }))), /512/],
      ['a keyword outside OpenAPI', (body) => (body.tools[0].functionDeclarations[0].parameters.const = 1), /const/],
      ['a call without a result', (body) => body.contents.pop(), /no responses/],
      ['$ref in a result', (body) => (body.contents[2].parts[0].functionResponse.response.$ref = 'x'), /\$ref/],
      ['a lost signature', (body) => delete body.contents[1].parts[1].thoughtSignature, /missing/],
      ['an altered signature', (body) => (body.contents[1].parts[1].thoughtSignature = 'AAAA'), /corrupt/],
    ],
  },
};

describe.each(Object.entries(apis))('the stand-in for %s', (_, { path, opening, append, faults }) => {
  async function start() {
    const model = await startModelServer([{ reasoning: 'Look.', calls: [{ name: 'weather' }] }, 'Done.']);
    onTestFinished(model.close);
    return (body, key = model.apiKey) => {
      const headers = { authorization: `Bearer ${key}`, 'x-goog-api-key': key, 'anthropic-version': '2023-06-01' };
      return fetch(model.url + path, { method: 'POST', headers, body: JSON.stringify(body) });
    };
  }

  test.each(faults)('refuses %s', async (_, spoil, message) => {
    const post = await start();
    const body = opening();
    append(body, await (await post(body)).json());
    const spoiled = structuredClone(body);
    spoil(spoiled);
    const refusal = await post(spoiled);
    expect(refusal.status).toBe(400);
    expect((await refusal.json()).error.message).toMatch(message);
    expect(await (await post(body)).text()).toContain('Done.');
  });

  test('refuses a wrong key', async () => {
    const post = await start();
    expect((await (await post(opening(), 'wrong')).json()).error.message).toMatch(/key/);
  });
});
