import { expect, test } from 'vitest';
import { tool } from '../support/scripted-server.js';
import { connected, failureOf } from './setup.js';

const namesOf = async (client) => (await client.listTools()).map(({ name }) => name);

test.each([
  [
    '200 pages',
    (cursor = 0) => ({ tools: [tool(`t${cursor}`)], nextCursor: cursor < 199 ? String(Number(cursor) + 1) : null }),
    200,
  ],
  [
    'an empty cursor',
    (cursor) => ({ tools: [tool(`t${cursor}`)], nextCursor: cursor === undefined ? '' : undefined }),
    2,
  ],
  ['a cursor that is ignored', () => ({ tools: [tool('t')], nextCursor: 'same' }), 1],
  ['a cursor that cycles', (cursor = 'a') => ({ tools: [tool(cursor)], nextCursor: cursor === 'a' ? 'b' : 'a' }), 2],
  [
    'a page that fails',
    (cursor, reply) => (cursor ? reply.error(-32603, 'boom') : { tools: [tool('t')], nextCursor: 'next' }),
    1,
  ],
])('a list with %s is followed to its end', async (_, page, count) => {
  const { client } = await connected('stdio', { on: { 'tools/list': ({ cursor }, reply) => page(cursor, reply) } });
  expect(await client.listTools()).toHaveLength(count);
});

test('a list past the limit is refused, and says which', async () => {
  let page = 0;
  const { client } = await connected(
    'stdio',
    { on: { 'tools/list': () => ({ tools: [], nextCursor: String(page++) }) } },
    { maxTools: 50 },
  );
  expect(await failureOf(client.listTools())).toMatchObject({
    code: 'TOO_LARGE',
    message: expect.stringContaining('maxTools'),
  });
});

test.each([false, true])('odd tools are repaired, and unusable ones named (modern: %s)', async (modern) => {
  const deep = Array.from({ length: 70 }).reduce((inner) => ({ type: 'object', properties: { inner } }), {});
  const tools = [
    { name: 'bare' },
    { name: 'empty', inputSchema: {}, description: null, annotations: null, outputSchema: 'x' },
    { name: 'quoted', inputSchema: '{"type":"object"}' },
    ...[
      null,
      { description: 'nameless' },
      tool('bare'),
      { name: 'listy', inputSchema: { type: 'array' } },
      { name: 'deep', inputSchema: deep },
    ],
  ];
  const { client, warnings } = await connected('http', { modern, tools });
  expect(await client.listTools()).toMatchObject(
    ['bare', 'empty', 'quoted'].map((name) => ({ name, inputSchema: { type: 'object' } })),
  );
  expect(warnings()).toMatch(/no name.*"bare" a second time.*"listy".*"deep".*maxSchemaDepth/s);
});

test('an undeclared list change is honoured once, and an unchanged list keeps its objects', async () => {
  const { server, client, events } = await connected('stdio');
  const [echo] = await client.listTools();
  expect((await client.listTools({ refresh: true }))[0]).toBe(echo);
  server.tools = [tool('fresh')];
  for (let count = 0; count < 20; count++) server.notify('notifications/tools/list_changed');
  await expect.poll(() => events.some(({ type }) => type === 'list-changed')).toBe(true);
  expect(await namesOf(client)).toEqual(['fresh']);
  expect(server.count('tools/list')).toBe(3);
});

test('a tool that was added or changed in silence is found', async () => {
  const { server, client } = await connected('http', { tools: [{ name: 'echo', inputSchema: { required: ['old'] } }] });
  await client.listTools();
  server.tools = [tool('echo')];
  expect((await client.callTool('echo', { text: 'a' })).text).toBe('a');
  server.tools = [tool('write')];
  expect((await client.callTool('write', { text: 'b' })).text).toBe('b');
});

test('a list is fetched again once the time that its server gave is over, though changes are announced', async () => {
  const { server, client } = await connected('stdio', {
    capabilities: { tools: { listChanged: true } },
    on: { 'tools/list': () => ({ tools: server.tools, ttlMs: 1 }) },
  });
  await client.listTools();
  server.tools = [tool('fresh')];
  await expect.poll(() => namesOf(client)).toEqual(['fresh']);
});
