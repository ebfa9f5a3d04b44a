import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import Provider from 'oidc-provider';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { scratch } from '../cli/scratch.js';
import { scripted } from '../client/setup.js';
import { startCli } from '../support/cli.js';
import { say } from '../support/scripted-server.js';
import { findChromium, fromNpm } from './packages.js';

const LIFETIME_S = 4;

async function listening(handler) {
  const server = createServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { server, origin: `http://127.0.0.1:${server.address().port}` };
}

test('a login through a browser outlasts restarts and its token, until the logout', async () => {
  const { server, origin } = await listening();
  const provider = new Provider(origin, {
    scopes: ['openid', 'offline_access', 'notes'],
    rotateRefreshToken: true,
    features: {
      registration: { enabled: true },
      revocation: { enabled: true },
      resourceIndicators: { getResourceServerInfo: () => ({ scope: 'notes', accessTokenTTL: LIFETIME_S }) },
    },
  });
  server.on('request', provider.callback());
  const grants = [];
  provider.on('grant.success', ({ oidc }) => grants.push(oidc.params.grant_type));
  const tokenOf = ({ headers }) => provider.AccessToken.find(headers.authorization?.slice('Bearer '.length));
  const onHttp = async (request, response) => {
    if (request.url.includes('.well-known'))
      return response.end(
        JSON.stringify({ resource: url, authorization_servers: [origin], scopes_supported: ['notes'] }),
      );
    const token = await tokenOf(request);
    return (!token?.isValid || token.aud !== url) && response.writeHead(401, { 'www-authenticate': 'Bearer' }).end();
  };
  const { url } = (
    await scripted('http', {
      onHttp,
      on: { echo: async (_, { response }) => say((await tokenOf(response.req)).accountId) },
    })
  ).entry;
  const { run, cwd, home } = scratch();
  await run(['add', 'notes', url]);
  expect((await run(['call', 'notes.echo'])).code).toBe(4);

  const command = startCli(['login', 'notes', '--no-browser'], { cwd, env: home });
  const browser = await chromium.launch({ executablePath: findChromium() });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  // The provider's pages link a web font.
  await page.route(
    ({ hostname }) => hostname !== '127.0.0.1',
    (route) => route.abort(),
  );
  await page.goto((await command.waitFor(/http\S+auth\?\S+/))[0]);
  await page.fill('[name=login]', 'ada');
  await page.fill('[name=password]', 'any');
  await page.click('text=Sign-in >> nth=-1');
  await page.click('text=Continue');
  expect((await command.done).code).toBe(0);

  expect((await run(['call', 'notes.echo'])).stdout).toBe('ada\n');
  await sleep(LIFETIME_S * 1000 + 500);
  expect([(await run(['call', 'notes.echo'])).stdout, grants.at(-1)]).toEqual(['ada\n', 'refresh_token']);
  expect((await run(['logout', 'notes'])).stderr).toBe('You are logged out.\n');
  expect((await run(['call', 'notes.echo'])).code).toBe(4);
});

test("Playwright's server keeps its page between commands, and its screenshot is saved", async () => {
  const { origin } = await listening((_, response) =>
    response.setHeader('content-type', 'text/html').end('<h1>Hello, otter</h1>'),
  );
  const { run, config, cwd } = scratch();
  const sandbox = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  const flags = config({
    browser: fromNpm('playwright-mcp', '--headless', '--isolated', '--executable-path', findChromium(), ...sandbox),
  });
  const call = (...args) => run(['call', ...args, '--keep-alive', '--save-dir', cwd, ...flags]);
  onTestFinished(() => run(['daemon', 'stop']));
  expect(await call('browser_navigate', `url=${origin}`)).toMatchObject({ code: 0 });
  expect((await call('browser_snapshot')).stdout).toContain('Hello, otter');
  expect(await call('browser_take_screenshot')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/image\/png.*\.png/s),
  });
});
