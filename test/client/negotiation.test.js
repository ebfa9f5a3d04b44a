import { expect, test } from 'vitest';
import { connected, failureOf, openClient, script, scripted } from './setup.js';

const delayed = (ms, value) => new Promise((resolve) => setTimeout(resolve, ms, value));

test.each([false, true])('a server starts once (modern: %s)', async (modern) => {
  const { server, client } = await connected('stdio', { modern });
  await client.listTools();
  expect(server.starts).toBe(1);
  expect(client.servers()[0].protocol).toBe(modern ? '2026-07-28' : '2025-11-25');
});

test.each(['stdio', 'http'])('a probe that is ignored on %s leaves no verdict', async (transport) => {
  const verdicts = new Map();
  const { server, client } = await connected(transport, { on: { 'server/discover': () => {} } }, { verdicts });
  expect(await client.listTools()).toHaveLength(2);
  expect(server.starts).toBeLessThan(2);
  expect(verdicts.size).toBe(0);
});

test('a late answer to the probe still counts', async () => {
  const discover = () => delayed(1400, { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } });
  const { server, client } = await connected('stdio', { modern: true, on: { 'server/discover': discover } });
  expect((await client.callTool('echo', { text: 'late' })).text).toBe('late');
  expect([server.starts, client.servers()[0].protocol]).toEqual([1, '2026-07-28']);
});

test('a server that exits on the probe starts again, and later clients skip the probe', async () => {
  const verdicts = new Map();
  const { server, client } = await connected(
    'stdio',
    { on: { 'server/discover': (_, reply) => reply.drop() } },
    { verdicts },
  );
  await client.listTools();
  await openClient(server.entry, { verdicts }).client.listTools();
  expect([server.starts, server.count('server/discover')]).toEqual([3, 1]);
});

test.each(['stdio', 'http'])('a stale verdict is dropped (%s)', async (transport) => {
  const server = await scripted(transport, { modern: true });
  const verdicts = new Map();
  const { client } = openClient(server.entry, { verdicts });
  verdicts.set(client.servers()[0].target, `legacy-${transport}`);
  expect(await client.listTools()).toHaveLength(2);
  expect(verdicts.size).toBe(0);
});

test.each([
  [500, 'oops'],
  [200, ''],
  [202, ''],
  [403, 'blocked'],
  [400, '{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"Server not initialized"}}'],
  [200, '{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"Invalid"}}'],
])('a probe answered with %i %s falls back on the handshake', async (status, body) => {
  const onHttp = (_, response, message) =>
    message?.method === 'server/discover' && response.writeHead(status).end(body);
  const { client } = await connected('http', { onHttp });
  expect(await client.listTools()).toHaveLength(2);
});

test.each(['2024-11-05', '2025-03-26', '2025-06-18'])('revision %s works', async (protocolVersion) => {
  const { client } = await connected('http', { on: { initialize: () => ({ protocolVersion }) } });
  expect((await client.callTool('echo', { text: 'old' })).text).toBe('old');
  expect(client.servers()[0].protocol).toBe(protocolVersion);
});

test('a pinned protocol or transport is not second-guessed', async () => {
  const server = await scripted('http');
  await openClient({ ...server.entry, protocol: 'legacy' }).client.listTools();
  expect(server.count('server/discover')).toBe(0);
  const pinned = openClient({ ...server.entry, protocol: '2026-07-28' }).client;
  expect((await failureOf(pinned.listTools())).message).toContain('does not speak 2026-07-28');
  const old = await scripted('sse');
  expect((await failureOf(openClient({ ...old.entry, transport: 'http' }).client.listTools())).code).toBe('CONNECT');
});

test('a capability is declared only with its handler', async () => {
  const declared = async (options) => {
    const { server, client } = await connected('http', {}, options);
    await client.listTools();
    return Object.keys(server.received.find(({ method }) => method === 'initialize').params.capabilities);
  };
  expect(await declared({})).toEqual(['extensions']);
  expect(await declared({ onElicit: () => {} })).toEqual(['elicitation', 'extensions']);
});

test('a program that never answers fails at the start-up limit, with its output', async () => {
  const { client } = openClient(
    script('console.error("Downloading…"); setInterval(() => {}, 1000)', { startupTimeoutMs: 1500 }),
  );
  expect(await failureOf(client.listTools())).toMatchObject({
    code: 'CONNECT',
    message: expect.stringMatching(/startupTimeoutMs.*Downloading/s),
  });
});

test.each([
  [404, 'nothing here', 'CONNECT', /404.*path/s],
  [200, '<html>Welcome</html>', 'CONNECT', /Welcome.*MCP server/s],
  [401, '', 'AUTH_REQUIRED', /login/],
])('a URL that answers %i says what is wrong', async (status, body, code, message) => {
  const { client } = await connected('http', { onHttp: (_, response) => response.writeHead(status).end(body) });
  expect(await failureOf(client.listTools())).toMatchObject({ code, message: expect.stringMatching(message) });
});
