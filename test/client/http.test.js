import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { say, tool } from '../support/scripted-server.js';
import { connected, failureOf, openClient, scripted } from './setup.js';

const EVENTS = { 'content-type': 'text/event-stream' };
const JSON_TYPE = { 'content-type': 'application/json; charset=utf-8' };
const answerTo = (id) => JSON.stringify({ jsonrpc: '2.0', id, result: say('día') });

describe.each([
  ['the built-in path', {}],
  ['the standard fetch', { fetch }],
])('%s', (_, entry) => {
  const writing = (write, more) =>
    connected('http', { on: { write: (_, reply) => void write(reply.response, reply.id) }, ...more }, { entry });

  test.each([
    [
      'gzip',
      (response, id) =>
        response.writeHead(200, { ...JSON_TYPE, 'content-encoding': 'gzip' }).end(gzipSync(answerTo(id))),
    ],
    [
      'brotli',
      (response, id) =>
        response.writeHead(200, { ...JSON_TYPE, 'content-encoding': 'br' }).end(brotliCompressSync(answerTo(id))),
    ],
    ['a BOM', (response, id) => response.writeHead(200, JSON_TYPE).end(`\uFEFF${answerTo(id)}`)],
    [
      'the wrong content type',
      (response, id) => response.writeHead(200, { 'content-type': 'text/plain' }).end(answerTo(id)),
    ],
    ['an id turned into a string', (response, id) => response.writeHead(200, JSON_TYPE).end(answerTo(String(id)))],
    [
      'events with a BOM, comments and CRLF',
      (response, id) => response.writeHead(200, EVENTS).end(`\uFEFFdata: ${answerTo(id)}\r\n: hi\r\n\r\n`),
    ],
    ['an event with no blank line', (response, id) => response.writeHead(200, EVENTS).end(`data: ${answerTo(id)}`)],
    ['a stream that stays open', (response, id) => response.writeHead(200, EVENTS).write(`data: ${answerTo(id)}\n\n`)],
  ])('reads a reply with %s', async (_, write) => {
    const { client } = await writing(write);
    expect((await client.callTool('write')).text).toBe('día');
  });

  test.each([
    ['an empty stream', (response) => response.writeHead(200, EVENTS).end(), 'OUTCOME_UNKNOWN', /without an answer/],
    [
      'half a body',
      (response) => response.writeHead(200, JSON_TYPE).write('{"jsonrpc"', () => response.destroy()),
      'OUTCOME_UNKNOWN',
      /dropped/,
    ],
    ['a 502', (response) => response.writeHead(502).end('upstream died'), 'OUTCOME_UNKNOWN', /502: upstream died/],
    ['a 403', (response) => response.writeHead(403).end('no'), 'AUTH_REQUIRED', /403/],
    ['a page', (response) => response.writeHead(200).end('<html>'), 'PROTOCOL', /<html>/],
    [
      "another call's answer",
      (response, id) => response.writeHead(200, JSON_TYPE).end(answerTo(id + 1)),
      'PROTOCOL',
      /not its answer/,
    ],
    [
      'a body that unpacks past the limit',
      (response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(Buffer.alloc(7e7))),
      'TOO_LARGE',
      /limit/,
    ],
  ])('fails at once on %s', async (_, write, code, message) => {
    const { server, client } = await writing(write);
    expect(await failureOf(client.callTool('write'))).toMatchObject({ code, message: expect.stringMatching(message) });
    expect(server.count('tools/call')).toBe(1);
  });

  test('resumes a broken stream from its last event', async () => {
    let waiting;
    const onHttp = (request, response) =>
      request.headers['last-event-id'] === 'e1' &&
      response.writeHead(200, EVENTS).end(`id: e2\ndata: ${answerTo(waiting)}\n\n`);
    const write = (response, id) => {
      waiting = id;
      response.writeHead(200, EVENTS).end('id: e1\nretry: 10\ndata:\n\n');
    };
    const { server, client } = await writing(write, { onHttp });
    expect((await client.callTool('write')).text).toBe('día');
    expect(server.count('tools/call')).toBe(1);
  });

  test('waits out a 429', async () => {
    let refusals = 2;
    const onHttp = (_, response, message) =>
      message?.method === 'tools/call' && refusals-- > 0 && response.writeHead(429, { 'retry-after': '0.05' }).end();
    const { server, client } = await connected('http', { onHttp }, { entry });
    await client.callTool('write', { text: 'a' });
    expect(server.writes).toEqual(['a']);
  });

  test('follows a redirect within the origin, and sends nothing to another', async () => {
    const reached = vi.fn();
    const other = await scripted('http', { onHttp: reached });
    const redirecting = async (location) => {
      const onHttp = (request, response) => request.url === '/any/path' && response.writeHead(307, { location }).end();
      return (await connected('http', { onHttp }, { entry })).client.listTools();
    };
    expect(await redirecting('/any/path/')).toHaveLength(2);
    expect((await failureOf(redirecting(other.entry.url))).message).toContain(`redirects to ${other.entry.url}`);
    expect(reached).not.toHaveBeenCalled();
  });

  test.each([200, 404, 405, 'silence'])('ends its session on close, which may get %s', async (status) => {
    const deleted = vi.fn((response) => status === 'silence' || response.writeHead(status).end());
    const { client } = await connected(
      'http',
      { onHttp: (request, response) => request.method === 'DELETE' && deleted(response) },
      { entry },
    );
    await client.listTools();
    await client.close();
    expect(deleted).toHaveBeenCalledOnce();
  });
});

test('a cut notification stream is reopened quietly, and the lists are fetched again', async () => {
  let streams = 0;
  const onHttp = (request) => {
    if (request.method === 'GET') streams++;
  };
  const { server, client, events } = await connected('http', {
    onHttp,
    capabilities: { tools: { listChanged: true } },
  });
  await client.listTools();
  await expect.poll(() => streams).toBe(1);
  await client.listTools({ refresh: true });
  server.tools = [tool('missed')];
  server.cut();
  await expect.poll(async () => (await client.listTools())[0].name).toBe('missed');
  expect([server.count('initialize'), events.filter(({ type }) => type === 'error')]).toEqual([1, []]);
});

test("a URL's password becomes a header, and shows nowhere", async () => {
  const onHttp = (request, response) => response.writeHead(401).end(`bad ${request.headers.authorization}`);
  const server = await scripted('http', { onHttp });
  const { client } = openClient(`${server.entry.url.replace('//', '//me:s3cret%21pw@')}?api_key=abcdef123`);
  const shown = inspect([await failureOf(client.listTools()), client.servers()], { depth: 9 });
  expect(shown).toContain('bad [hidden]');
  expect(shown).not.toMatch(/s3cret|abcdef123|bWU6/);
});

test('the proxy variables are followed, NO_PROXY too', async () => {
  const server = await scripted('http');
  let forwarded = 0;
  const proxy = createServer((request, response) => {
    forwarded++;
    const { method, headers } = request;
    const upstream = forward(request.url, { method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    request.pipe(upstream.on('error', () => response.destroy()));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => vi.unstubAllEnvs() && proxy.close().closeAllConnections());
  vi.stubEnv('HTTP_PROXY', `http://127.0.0.1:${proxy.address().port}`);
  vi.stubEnv('NO_PROXY', '127.0.0.1');
  await openClient(server.entry).client.listTools();
  expect(forwarded).toBe(0);
  vi.stubEnv('NO_PROXY', 'example.com');
  await openClient(server.entry).client.listTools();
  expect(forwarded).toBeGreaterThan(2);
});

test('an unknown certificate authority is named, and can be trusted', async () => {
  const [keyFile, caFile] = ['key.pem', 'cert.pem'].map((name) => join(process.env.HOME, name));
  const subject = '-subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 ${subject}`.split(' ');
  execFileSync('openssl', [...request, '-keyout', keyFile, '-out', caFile], { stdio: 'ignore' });
  const { server, client } = await connected('http', {
    tls: { key: readFileSync(keyFile), cert: readFileSync(caFile) },
  });
  expect((await failureOf(client.listTools())).message).toMatch(/self.signed certificate.*caFile/s);
  expect(await openClient({ ...server.entry, caFile }).client.listTools()).toHaveLength(2);
});
