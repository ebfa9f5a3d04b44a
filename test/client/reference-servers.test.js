import { mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, echoResults, scriptedAgent } from '../agent/setup.js';
import { freePort, startListening } from '../support/real-servers.js';
import { openClient } from './setup.js';

const serverFile = (name) => `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`;
const local = (name, ...args) => ({ command: process.execPath, args: [serverFile(name), ...args] });

test.each([['stdio'], ['http', 'streamableHttp', '/mcp'], ['sse', 'sse', '/sse']])(
  'server-everything works over %s, also after it was killed',
  async (transport, mode, path) => {
    const port = await freePort();
    const start = () => startListening(port, process.execPath, [serverFile('everything'), mode], { PORT: port });
    const kill = mode ? await start() : () => process.kill(client.servers()[0].pid, 'SIGKILL');
    const { client, warnings } = openClient(mode ? `http://127.0.0.1:${port}${path}` : local('everything'));
    expect((await client.callTool('get-sum', { a: 2, b: 3 })).text).toContain('5');
    expect((await client.callTool('get-tiny-image')).content.map(({ type }) => type)).toContain('image');
    expect((await client.readResource((await client.listResources())[0].uri)).contents).toHaveLength(1);
    expect((await client.getPrompt('simple-prompt')).messages).toHaveLength(1);
    expect([client.servers()[0].transport, warnings()]).toEqual([transport, '']);
    await kill();
    if (mode) await start();
    expect((await client.callTool('echo', { message: 'again' })).text).toBe('Echo: again');
  },
);

test('a task of 2025-11-25 is followed to its end', async () => {
  const { client } = openClient(local('everything'));
  await expect
    .poll(async () => (await client.listTools()).some(({ execution }) => execution?.taskSupport === 'required'))
    .toBe(true);
  expect((await client.callTool('simulate-research-query', { topic: 'otters' })).text).toContain('otters');
});

test('a model reads a file on one server, and uses it on another', async () => {
  const folder = realpathSync(mkdtempSync(join(process.env.HOME, 'files-')));
  writeFileSync(join(folder, 'numbers.txt'), '19 23');
  const { client } = openClient({
    mcpServers: { files: local('filesystem', folder), everything: local('everything') },
  });
  const { agent } = await scriptedAgent(client, [
    call('files__read_text_file', { path: join(folder, 'numbers.txt') }),
    ({ results }) => call('everything__get-sum', { a: Number(results[0].text.match(/\d+/g)[0]), b: 23 }),
    ({ results }) => call('files__write_file', { path: join(folder, 'sum.txt'), content: results[0].text }),
    echoResults,
  ]);
  await agent.run('Add the numbers, and save the sum.');
  expect(readFileSync(join(folder, 'sum.txt'), 'utf8')).toContain('42');
});
