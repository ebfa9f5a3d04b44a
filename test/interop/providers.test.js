import { LLMock } from '@copilotkit/aimock';
import { createAgent } from 'toolbay/agent';
import { describe, expect, onTestFinished, test } from 'vitest';
import { call, echoResults, paths, scriptedAgent, sharedClient } from '../agent/setup.js';
import { fromNpm, fromPyPi, pathOf } from './packages.js';

const reference = (name, ...args) => ({ command: pathOf(`../../node_modules/.bin/mcp-server-${name}`), args });
const mcpServers = {
  playwright: fromNpm('playwright-mcp'),
  notion: fromNpm('notion-mcp-server'),
  github: fromNpm('mcp-server-github'),
  context7: fromNpm('context7-mcp'),
  devtools: {
    ...fromNpm('chrome-devtools-mcp', '--no-usage-statistics'),
    env: { CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1' },
  },
  thinking: fromNpm('mcp-server-sequential-thinking'),
  memory: fromNpm('mcp-server-memory'),
  everything: reference('everything'),
  files: reference('filesystem', process.env.HOME),
  time: fromPyPi('time'),
  git: fromPyPi('git'),
  sqlite: fromPyPi('sqlite', '--db-path', `${process.env.HOME}/empty.db`),
};
for (const entry of Object.values(mcpServers)) entry.required = true;
const names = Object.keys(mcpServers);

// Two halves, since together they have more tools than some providers take directly.
describe.each([[names.slice(0, 3)], [names.slice(3)]])('the tools of %s', (half) => {
  const client = sharedClient({
    mcpServers: { ...Object.fromEntries(half.map((name) => [name, mcpServers[name]])), time: mcpServers.time },
  });

  test.each(Object.keys(paths))('all pass the strict stand-in for %s', async (model) => {
    const script = [call('time__get_current_time', { timezone: 'Asia/Tokyo' }), echoResults];
    const { agent, requests } = await scriptedAgent(client, script, { model, toolSearch: 'never' });
    expect((await agent.run('What time is it in Tokyo?')).text).toContain('+09:00');
    const tools = await client.listTools();
    expect(new Set(tools.map(({ server }) => server))).toEqual(new Set([...half, 'time']));
    expect(requests[0].tools.map(({ name }) => name)).toEqual(expect.arrayContaining(tools.map(({ name }) => name)));
  });
});

describe("against a third party's mock", () => {
  const client = sharedClient();

  test.each(['openai/gpt-6-sol', 'anthropic/claude-sonnet-5-6', 'google/gemini-3.8-flash', 'compatible/any'])(
    '%s',
    async (model) => {
      const mock = new LLMock({ port: 0 });
      const hasResult = ({ messages }) => messages.some(({ role }) => role === 'tool');
      mock.addFixture({ match: { predicate: hasResult }, response: { content: 'Noted.' } });
      const toolCalls = [{ name: 'add', arguments: JSON.stringify({ text: model }) }];
      mock.addFixture({
        match: {},
        response: { toolCalls, ...(model.startsWith('google') && { finishReason: 'stop' }) },
      });
      await mock.start();
      onTestFinished(() => mock.stop());
      const agent = createAgent({
        client,
        model,
        approve: 'all',
        baseUrl: mock.url + paths[model],
        apiKey: 'mock-key',
      });
      expect(await agent.run('Note it.')).toMatchObject({ text: 'Noted.', steps: 2 });
      expect((await client.callTool('list')).text).toContain(model);
    },
  );
});
