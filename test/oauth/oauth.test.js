import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { inspect, promisify } from 'node:util';
import { bearer, login, logout, oauth } from 'toolbay/oauth';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratch } from '../cli/scratch.js';
import { failureOf, openClient, scripted } from '../client/setup.js';
import { startCli } from '../support/cli.js';
import { hasPty, startInTerminal } from '../support/terminal.js';
import { agree, protectedServer } from './issuer.js';

const clientOf = ({ url }, options, more) => openClient({ url, auth: oauth(options), ...more }).client;
const userOf = async (client) => (await client.callTool('echo')).text;
const redirectOf = async (url) => (await fetch(url, { redirect: 'manual' })).headers.get('location');

test('100 calls across 4 processes cause one refresh', async () => {
  const site = await protectedServer();
  await login(site.url, { onLogin: agree });
  site.expire();
  const program = `import { createClient } from 'toolbay'; import { oauth } from 'toolbay/oauth';
    const client = createClient({ url: '${site.url}', auth: oauth() });
    console.log((await Promise.all(Array.from({ length: 25 }, () => client.callTool('echo')))).length); await client.close();`;
  site.beforeToken = () => new Promise((resolve) => setTimeout(resolve, 700));
  const runs = await Promise.all(
    [1, 2, 3, 4].map(() => promisify(execFile)(process.execPath, ['--input-type=module', '-e', program])),
  );
  expect([
    runs.map(({ stdout }) => Number.parseInt(stdout.replace(/\D+\d\dm/g, ''), 10)),
    site.refreshes().length,
  ]).toEqual([[25, 25, 25, 25], 1]);
  const folder = join(process.env.TOOLBAY_HOME, 'data/tokens');
  for (const path of [folder, ...readdirSync(folder).map((name) => join(folder, name))])
    expect(statSync(path).mode & 0o077).toBe(0);
});

test('calls in flight share one login and one refresh, which sends the resource as advertised and the scope', async () => {
  const site = await protectedServer();
  const client = clientOf(site, { store: new Map(), onLogin: agree });
  await Promise.all([userOf(client), userOf(client)]);
  site.expire();
  await Promise.all(Array.from({ length: 20 }, () => userOf(client)));
  expect(site.authorizations).toHaveLength(1);
  expect(site.refreshes()).toMatchObject([{ resource: new URL(site.url).origin, scope: 'read' }]);
});

test('a token is renewed before it expires, and resource can be left out', async () => {
  const site = await protectedServer({ lifetime: 1 });
  const client = clientOf(site, { store: new Map(), onLogin: agree, resource: false });
  await expect.poll(async () => (await userOf(client)) && site.refreshes().length, { timeout: 5000 }).toBe(1);
  expect([...site.authorizations, ...site.grants].filter((form) => 'resource' in form)).toEqual([]);
});

test('a rotated token survives a close in mid-refresh, an outage and a store that fails', async () => {
  const site = await protectedServer();
  const store = new Map();
  await login(site.url, { store, onLogin: agree });
  site.expire();
  const closing = clientOf(site, { store });
  const closed = new Promise((resolve) => Object.assign(site, { beforeToken: () => resolve(closing.close()) }));
  await Promise.all([failureOf(userOf(closing)), closed]);
  Object.assign(site, { beforeToken: undefined, isDown: true }).expire();
  const client = clientOf(site, { store });
  expect((await failureOf(userOf(client))).code).toBe('CONNECT');
  site.isDown = false;
  vi.spyOn(store, 'set').mockRejectedValueOnce(new Error('disk full'));
  await client.safeCallTool('echo');
  site.expire();
  await expect.poll(async () => (await client.safeCallTool('echo')).success).toBe(true);
  expect(site.authorizations).toHaveLength(1);
});

test("each store is one user's, and a dead refresh token means a new login", async () => {
  const site = await protectedServer();
  const stores = { ada: new Map(), bob: new Map() };
  for (const [user, store] of Object.entries(stores))
    await login(Object.assign(site, { user }).url, { store, onLogin: agree });
  expect(await Promise.all(Object.values(stores).map((store) => userOf(clientOf(site, { store }))))).toEqual([
    'ada',
    'bob',
  ]);
  expect(await logout(site.url, { store: stores.bob })).toEqual({ wasLoggedIn: true, revoked: true });
  site.expire();
  site.forget();
  for (const store of [...Object.values(stores), new Map()])
    expect((await failureOf(userOf(clientOf(site, { store })))).code).toBe('AUTH_REQUIRED');
  expect([site.registrations.length, stores.bob.size]).toEqual([2, 0]);
});

test('a scope that was demanded unattended is asked for at the next login', async () => {
  const [site, store] = [await protectedServer(), new Map()];
  await login(site.url, { store, onLogin: agree });
  const client = clientOf(site, { store });
  expect(await failureOf(client.callTool('write'))).toMatchObject({
    code: 'AUTH_REQUIRED',
    message: expect.stringContaining('read write'),
  });
  await login(site.url, { store, onLogin: agree });
  await client.callTool('write', { text: 'once' });
  expect(site.server.writes).toEqual(['once']);
});

test('a registration is reused with its port, and made again where that is taken', async () => {
  const [site, store] = [await protectedServer(), new Map()];
  for (const _ of [1, 2]) await login(site.url, { store, onLogin: agree });
  expect(site.registrations).toMatchObject([{ redirect_uris: [expect.stringMatching(/^http:\/\/127\.0\.0\.1:/)] }]);
  const squatter = createServer().listen(new URL(site.registrations[0].redirect_uris[0]).port, '127.0.0.1');
  onTestFinished(() => squatter.close());
  await once(squatter, 'listening');
  await login(site.url, { store, onLogin: agree });
  expect(site.registrations).toHaveLength(2);
});

test('a redirect with another state is ignored, and a pasted one refused', async () => {
  const site = await protectedServer();
  const forged = async (url) => (await redirectOf(url)).replace('state=', 'state=x');
  const onLogin = async ({ url }) => expect((await fetch(await forged(url))).status).toBe(400) && agree({ url });
  await login(site.url, { store: new Map(), onLogin });
  expect((await failureOf(login(site.url, { store: new Map(), onLogin: ({ url }) => forged(url) }))).message).toContain(
    'not from this login',
  );
  expect(site.grants).toHaveLength(1);
});

test.each([
  [{ registration_endpoint: undefined }, /needs a client id/],
  [{ code_challenge_methods_supported: undefined }, /PKCE/],
  [{ authorization_endpoint: 'file:///etc/passwd' }, /only https/],
])('an issuer with %j opens no page', async (metadata, message) => {
  const onLogin = vi.fn();
  expect(
    (await failureOf(userOf(clientOf(await protectedServer({ metadata }), { store: new Map(), onLogin })))).message,
  ).toMatch(message);
  expect(onLogin).not.toHaveBeenCalled();
});

test("a public server's metadata cannot steer a login to this computer", async () => {
  // The entry's fetch answers for a documentation address from the stand-in, so nothing leaves loopback.
  const PUBLIC = 'https://203.0.113.5';
  const site = await protectedServer({ resourceMetadata: { resource: PUBLIC } });
  const asked = [];
  const standIn = (url, init) =>
    asked.push(new URL(url).origin) && fetch(String(url).replace(PUBLIC, new URL(site.url).origin), init);
  const entry = { url: `${PUBLIC}/mcp`, fetch: standIn };
  expect((await failureOf(userOf(clientOf(entry, { store: new Map(), onLogin: agree }, entry)))).message).toContain(
    'private',
  );
  expect(new Set(asked)).toEqual(new Set([PUBLIC]));
  expect(await userOf(clientOf(entry, { store: new Map(), onLogin: agree, issuer: site.origin }, entry))).toBe('ada');
});

test("a configured client's secret goes to its own issuer only", async () => {
  const site = await protectedServer();
  const options = {
    grant: 'client_credentials',
    clientId: 'me',
    clientSecret: 'shh-secret',
    issuer: 'http://127.0.0.1:1',
  };
  expect([(await failureOf(userOf(clientOf(site, options)))).message, site.grants]).toEqual([
    expect.stringContaining('now logs in through'),
    [],
  ]);
});

test('a plain token is asked for again when refused, and shows in no error', async () => {
  const onHttp = ({ headers }, response) =>
    headers.authorization !== 'Bearer fresh-token' && response.writeHead(401).end(`bad: ${headers.authorization}`);
  const { entry } = await scripted('http', { onHttp });
  expect(
    await openClient({
      ...entry,
      auth: bearer((wasRefused) => (wasRefused ? 'fresh-token' : 'stale-token')),
    }).client.listTools(),
  ).toHaveLength(2);
  expect(inspect(await failureOf(openClient({ ...entry, auth: bearer('stale-token') }).client.listTools()))).toMatch(
    /^(?!.*stale-token).*AUTH_REQUIRED/s,
  );
});

test('an unattended command names the login, which takes a pasted address', async () => {
  const [site, { run, config, cwd, home }] = [await protectedServer(), scratch()];
  const flags = config({ site: { url: site.url } });
  expect(await run(['call', 'echo', ...flags])).toMatchObject({
    code: 4,
    stderr: expect.stringContaining('toolbay login --config servers.json site'),
  });
  const { child, waitFor, done } = startCli(['login', 'site', '--no-browser', ...flags], { cwd, env: home });
  child.stdin.write(`${await redirectOf((await waitFor(/http\S+authorize\S+/))[0])}\n`);
  expect((await done).code).toBe(0);
  expect((await run(['call', 'echo', ...flags])).stdout).toBe('ada\n');
  await run(['logout', 'site', ...flags]);
  expect((await run(['call', 'echo', ...flags])).code).toBe(4);
});

test.skipIf(!hasPty)('the chat offers a login', async () => {
  const site = await protectedServer();
  const { see, type, raw } = startInTerminal(['chat', site.url], { BROWSER: 'true' });
  await see('Log in now?');
  type('y\r');
  await see('paste');
  await fetch(/http\S+authorize[\w?&=%.+*-]+/.exec(raw())[0]);
  await see('2 tools are ready');
  type('/call echo\r');
  await see('ada');
});

test('a store that fails once does not fail the client for good', async () => {
  const site = await protectedServer();
  const store = new Map();
  await login(site.url, { store, onLogin: agree });
  vi.spyOn(store, 'get').mockRejectedValue(new Error('The database is away.'));
  const client = clientOf(site, { store });
  expect((await failureOf(client.listTools())).message).toContain('The database is away.');
  store.get.mockRestore();
  await expect.poll(() => client.listTools().catch(() => [])).not.toEqual([]);
});
