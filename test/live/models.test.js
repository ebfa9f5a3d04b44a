// Real models. LIVE_GGUF names a model file, LLAMA_SERVER that program, and LIVE_MODEL a provider's model, with
// LIVE_KEY and LIVE_BASE_URL.
import { once } from 'node:events';
import { createReadStream, rmSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createAgent } from 'toolbay/agent';
import { createToolSearch } from 'toolbay/search';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sharedClient } from '../agent/setup.js';
import { CLI, runCli } from '../support/cli.js';
import { freePort, startListening } from '../support/real-servers.js';

const {
  LIVE_GGUF,
  LIVE_HOME,
  LIVE_FORCE_CALL,
  LIVE_MODEL,
  LIVE_KEY,
  LIVE_BASE_URL,
  LLAMA_SERVER = 'llama-server',
} = process.env;
process.env.TOOLBAY_HOME = LIVE_HOME;
const client = sharedClient({
  command: process.execPath,
  args: [CLI, 'demo'],
  includeTools: ['calculate_bmi', 'get_current_time'],
});

// The smallest models follow an example, where they would not follow an instruction.
const answered = { type: 'text', text: '20.00' };
const EXAMPLE = [
  { role: 'user', content: 'Calculate the BMI for weight_kg 80 and height_m 2.' },
  {
    role: 'assistant',
    content: [{ type: 'tool-call', id: 'a', name: 'calculate_bmi', arguments: { weight_kg: 80, height_m: 2 } }],
  },
  { role: 'tool', callId: 'a', name: 'calculate_bmi', result: { content: [answered], text: answered.text } },
  { role: 'assistant', content: [{ type: 'text', text: 'The BMI is 20.00.' }] },
];

async function usesTheTool(options, isForced = LIVE_FORCE_CALL) {
  const agent = createAgent({
    client,
    approve: 'read-only',
    maxOutputTokens: isForced ? 120 : undefined,
    toolChoice: isForced ? 'required' : undefined,
    ...options,
  });
  const { text, messages, usage } = await agent.run('Calculate the BMI for weight_kg 70 and height_m 1.75.', {
    messages: isForced ? EXAMPLE : [],
  });
  const results = messages.filter(({ role }) => role === 'tool');
  console.log(options.model, JSON.stringify(messages.slice(-3).map(({ content, result }) => content ?? result.text)));
  expect(results).toContainEqual(
    expect.objectContaining({
      name: 'calculate_bmi',
      result: expect.objectContaining({ text: expect.stringContaining('22.86') }),
    }),
  );
  expect([text, usage.outputTokens > 0]).toEqual([expect.stringMatching(/22\.[89]/), true]);
}

test('the embedded model is fetched once, calls a tool and uses its result', async () => {
  const size = statSync(LIVE_GGUF).size;
  const hub = createServer((request, response) => {
    response.writeHead(200, { 'content-length': size });
    if (request.method === 'HEAD') response.end();
    else createReadStream(LIVE_GGUF).pipe(response);
  });
  await once(hub.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => hub.close().closeAllConnections());
  rmSync(join(LIVE_HOME, 'cache', 'models'), { force: true, recursive: true });
  const model = `local/http://127.0.0.1:${hub.address().port}/live.gguf`;
  const [allowDownload, onDownload] = [vi.fn(() => true), vi.fn()];
  await usesTheTool({ model, allowDownload, onDownload });
  expect([allowDownload.mock.calls.length, onDownload.mock.calls.at(-1)[0].totalBytes]).toEqual([1, size]);

  const { code, stdout } = await runCli([
    'ask',
    '--model',
    model,
    '--max-output-tokens',
    '200',
    'What is the capital of France?',
  ]);
  expect([stdout, code < 2]).toEqual([expect.stringContaining('Paris'), true]);
});

test('a model behind llama-server calls a tool and uses its result', async () => {
  const port = await freePort();
  const template = LIVE_FORCE_CALL ? ['--chat-template-file', 'test/live/tools.jinja'] : [];
  await startListening(port, LLAMA_SERVER, [
    '-m',
    LIVE_GGUF,
    '--port',
    String(port),
    '--temp',
    '0',
    '--jinja',
    ...template,
  ]);
  await usesTheTool({ model: 'compatible/live', baseUrl: `http://127.0.0.1:${port}/v1` });
});

test.runIf(LIVE_MODEL)('the named model calls a tool and uses its result', () =>
  usesTheTool({ model: LIVE_MODEL, apiKey: LIVE_KEY, baseUrl: LIVE_BASE_URL }, false),
);

test('local embeddings find a tool by its meaning, and nothing for nonsense', async () => {
  const search = createToolSearch(client, { embed: 'local', allowDownload: true });
  expect(await search.search('am I obese?', { limit: 1 })).toMatchObject([{ name: 'calculate_bmi' }]);
  expect(await search.search('translate a sonnet')).toEqual([]);
});
