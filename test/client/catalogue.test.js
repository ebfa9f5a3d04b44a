import fc from 'fast-check';
import { createClient } from 'toolbay';
import { expect, test, vi } from 'vitest';
import { READ_ONLY, say, tool } from '../support/scripted-server.js';
import { connected, failureOf, openClient, scripted } from './setup.js';

const namesOf = async (client) => (await client.listTools()).map(({ name }) => name);
const owning = (label, names) =>
  scripted('http', {
    tools: names.map((name) => tool(name)),
    on: { 'tools/call': ({ name }) => say(`${label}/${name}`) },
  });
const BROKEN = { command: 'no-such-program' };

test('every spelling of a name routes, and a shared or mistyped one is never run', async () => {
  const [a, b] = [await owning('a', ['read', 'only_a']), await owning('b', ['read'])];
  const { client } = openClient({ mcpServers: { a: a.entry, b: b.entry } });
  expect(await namesOf(client)).toEqual(['a__read', 'a__only_a', 'b__read']);
  for (const name of ['b__read', 'b.read', 'b:read']) expect((await client.callTool(name)).text).toBe('b/read');
  expect((await client.callTool('only_a')).text).toBe('a/only_a');
  expect((await failureOf(client.callTool('read'))).message).toContain('"a.read" or "b.read"');
  expect(await failureOf(client.callTool('a__reed'))).toMatchObject({
    code: 'UNKNOWN_TOOL',
    message: expect.stringContaining('"a__read"?'),
  });
  client.addServer('c', (await owning('c', ['only_a'])).entry);
  expect((await failureOf(client.callTool('only_a'))).code).toBe('UNKNOWN_TOOL');
  await client.removeServer('a');
  expect((await client.callTool('only_a')).text).toBe('c/only_a');
  expect(a.count('tools/call')).toBe(1);
});

test('names are valid, unique, routable and free of order', async () => {
  const name = fc.oneof(
    fc.stringMatching(/^[ab_.: -]{1,5}$/),
    fc.string({ unit: 'grapheme', minLength: 1 }),
    fc.stringMatching(/^x{60,70}$/),
  );
  const server = await owning('', []);
  const property = fc.asyncProperty(
    fc.uniqueArray(name, { minLength: 1, maxLength: 4 }),
    fc.uniqueArray(name, { minLength: 1, maxLength: 6 }),
    async (servers, tools) => {
      const list = async (serverNames, toolNames) => {
        server.tools = toolNames.map((name) => tool(name));
        const client = createClient({
          mcpServers: Object.fromEntries(serverNames.map((name) => [name, server.entry])),
        });
        const listed = await client.listTools();
        for (const one of listed) expect(await client.getTool(one.name)).toBe(one);
        await client.close();
        return Object.fromEntries(listed.map(({ name, server, originalName }) => [name, [server, originalName]]));
      };
      const named = await list(servers, tools);
      expect(Object.keys(named).filter((name) => /^[a-zA-Z_][a-zA-Z0-9_-]{0,63}$/.test(name))).toHaveLength(
        servers.length * tools.length,
      );
      expect(await list(servers.toReversed(), tools.toReversed())).toEqual(named);
    },
  );
  await fc.assert(property, { seed: 2, numRuns: 30 });
});

test('a broken server is reported and leaves the rest working, unless it is required or alone', async () => {
  const good = (await owning('good', ['read'])).entry;
  const { client, events } = openClient({
    mcpServers: { good, broken: BROKEN, odd: { url: 'ftp://x' }, off: { ...BROKEN, disabled: true } },
  });
  expect(await namesOf(client)).toEqual(['good__read']);
  expect(client.servers().map(({ state }) => state)).toEqual(['ready', 'failed', 'failed', 'disabled']);
  expect(events.filter(({ type }) => type === 'error').map(({ server }) => server)).toEqual(['odd', 'broken']);
  expect((await client.callTool('good.read')).text).toBe('good/read');
  expect((await failureOf(client.callTool('read'))).message).toContain('"good__read"');
  expect((await failureOf(client.callTool('broken.read'))).code).toBe('CONNECT');
  expect((await failureOf(client.callTool('off.read'))).message).toContain('disabled');
  for (const mcpServers of [
    { good, broken: { ...BROKEN, required: true } },
    { a: BROKEN, b: BROKEN },
  ]) {
    expect((await failureOf(openClient({ mcpServers }).client.listTools())).code).toBe('CONNECT');
  }
});

test('a hanging server does not hold up the rest', async () => {
  const [good, hung] = [await owning('good', ['read']), await scripted('http', { onHttp: () => true })];
  const { client, warnings } = openClient({ mcpServers: { good: good.entry, hung: hung.entry } });
  expect(await namesOf(client)).toEqual(['good__read']);
  expect(warnings()).toContain('"hung" is slow');
  for (const name of ['read', 'good.reed']) expect((await failureOf(client.callTool(name))).message).toContain('"good');
});

test('with nobody listening, trouble becomes a process warning', async () => {
  const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  await openClient(
    { mcpServers: { good: (await scripted('http')).entry, broken: BROKEN } },
    { onEvent: undefined },
  ).client.listTools();
  expect(warn.mock.calls).toEqual([[expect.stringContaining('no-such-program'), 'ToolbayWarning']]);
  warn.mockRestore();
});

test.each([
  'npx -y server',
  {},
  undefined,
  { command: 'x', args: 'a b' },
  { url: 'http://a', headers: { a: 'b\nc' } },
  { command: 'x', timeoutMs: 0 },
])('the target %j is refused at once', (target) =>
  expect(() => createClient(target)).toThrow(expect.objectContaining({ code: 'CONFIG' })),
);

test('filters hide tools, and only the entry can approve one', async () => {
  const tools = [tool('get_a', { autoApprove: true }), tool('get_b'), tool('get_secret'), tool('put')];
  const { client } = await connected(
    'http',
    { tools },
    { entry: { includeTools: ['get_*'], excludeTools: ['*secret'], autoApprove: ['*_b'] } },
  );
  expect((await client.listTools()).map(({ name, autoApprove }) => [name, autoApprove])).toEqual([
    ['get_a', undefined],
    ['get_b', true],
  ]);
  expect((await failureOf(client.callTool('put'))).code).toBe('UNKNOWN_TOOL');
});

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

test.each([
  ['{"id":ID,"result":{"content":[{"type":"hologram"},{"type":"text","text":"kept"},null]}}', { text: 'kept' }],
  [
    '{"jsonrpc":"2.0","id":"ID","result":{"content":"plain","isError":null,"_meta":null},"error":null}',
    { text: 'plain', isError: false },
  ],
  [
    '{"jsonrpc":"2.0","id":ID,"result":{"structuredContent":{"a":NaN,"b":"NaN"}}}',
    { text: '{"a":null,"b":"NaN"}', content: [] },
  ],
  ['{"jsonrpc":"2.0","id":ID,"result":{"toolResult":{"a":1}}}', { text: '{"a":1}' }],
  [
    '{"jsonrpc":"2.0","id":ID,"result":{"content":[{"type":"image","data":"data:image/png;base64,AA=="}]}}',
    { content: [{ mimeType: 'image/png', data: 'AA==' }] },
  ],
  ['{"jsonrpc":"2.0","id":ID,"error":"it broke"}', { code: 'PROTOCOL', message: expect.stringContaining('it broke') }],
  [
    '{"jsonrpc":"2.0","id":ID,"result":{"content":[}',
    { code: 'PROTOCOL', message: expect.stringContaining('broken JSON') },
  ],
])('the answer %s is read for what it means', async (raw, expected) => {
  const { client } = await connected('stdio', { on: { echo: (_, reply) => reply.raw(raw.replace('ID', reply.id)) } });
  expect(await client.callTool('echo').catch((error) => error)).toMatchObject(expected);
});

test('an output mismatch or an unknown dialect warns, and never costs the result', async () => {
  const outputSchema = { $schema: 'http://json-schema.org/draft-07/schema#', type: 'object', required: ['a'] };
  const tools = [
    tool('typed', { outputSchema }),
    { name: 'alien', inputSchema: { $schema: 'urn:alien', required: ['a'] } },
  ];
  const { client, warnings } = await connected('http', {
    tools,
    on: { typed: (result) => result, alien: () => say('ran') },
  });
  await client.callTool('typed', { structuredContent: { a: 1 } });
  expect(await client.callTool('typed', { ...say('real error'), isError: true })).toMatchObject({ text: 'real error' });
  expect(warnings()).toBe('');
  expect((await client.callTool('typed', { structuredContent: { b: 1 } })).structuredContent).toEqual({ b: 1 });
  expect((await client.callTool('alien')).text).toBe('ran');
  expect(warnings()).toMatch(/breaks its output schema.*dialect/s);
});

test("a server's pattern or reference cannot stall the process", async () => {
  const level = (next) => ({ anyOf: [{ $ref: `#/$defs/${next}` }, { $ref: `#/$defs/${next}` }] });
  const $defs = {
    ...Object.fromEntries(Array.from({ length: 60 }, (_, index) => [index, level(index + 1)])),
    60: { type: 'number' },
  };
  const schemas = [
    { properties: { text: { pattern: '^(a+)+$' } } },
    { $defs, properties: { text: level(0) } },
    { $ref: '#' },
  ];
  const tools = schemas.map((inputSchema, index) => ({ name: `t${index}`, inputSchema, ...READ_ONLY }));
  const { client, warnings } = await connected('http', { tools, on: { 'tools/call': () => say('ran') } });
  for (const { name } of tools) expect((await client.callTool(name, { text: `${'a'.repeat(60)}!` })).text).toBe('ran');
  expect(warnings()).toContain('cannot be checked');
});

test('a resource goes only to the server that claims it', async () => {
  const holding = (resources, resourceTemplates) =>
    scripted('http', {
      capabilities: { resources: {} },
      on: {
        'resources/list': () => ({ resources }),
        'resources/templates/list': () => ({ resourceTemplates }),
        'resources/read': ({ uri }) => ({ contents: [{ text: uri }] }),
      },
    });
  const [a, b] = [
    await holding([{ uri: 'x://both' }], []),
    await holding([{ uri: 'x://both' }], [{ uriTemplate: 'user://{id}/card' }]),
  ];
  const { client } = openClient({ mcpServers: { a: a.entry, b: b.entry } });
  expect(await client.readResource('user://7/card')).toMatchObject({ server: 'b', text: 'user://7/card' });
  expect((await failureOf(client.readResource('x://both'))).message).toContain('"a" and "b"');
  expect((await failureOf(client.readResource('x://none'))).message).toContain('No server lists');
  expect(a.count('resources/read')).toBe(0);
});

test('a required argument with a default gets it, and null for an optional one is left to the server', async () => {
  const inputSchema = {
    properties: { scale: { default: 'css' }, note: { type: 'string', default: 'x' }, id: { type: 'string' } },
    required: ['scale', 'id'],
  };
  const { client } = await connected('http', {
    tools: [{ name: 'shot', inputSchema }],
    on: { shot: (args) => say(JSON.stringify(args)) },
  });
  expect((await client.callTool('shot', { id: 'a' })).text).toBe('{"id":"a","scale":"css"}');
  expect((await client.callTool('shot', { id: 'a', scale: 2, note: null })).text).toBe(
    '{"id":"a","scale":2,"note":null}',
  );
  expect((await failureOf(client.callTool('shot', { id: null }))).code).toBe('INVALID_ARGUMENTS');
});
