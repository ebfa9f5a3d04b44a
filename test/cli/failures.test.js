import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, test } from 'vitest';
import { runCli, startCli } from '../support/cli.js';
import { scratch } from './scratch.js';

function expectOneError({ code, stdout, stderr }, expectedCode, pattern) {
  expect(stderr).toMatch(pattern);
  expect(stderr.match(/^(error|warning):/gm)).toEqual(['error:']);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect({ code, stdout }).toEqual({ code: expectedCode, stdout: '' });
}

test('a missing command exits 3 and is named', async () => {
  expectOneError(await scratch().run(['tools', '--server', './no-such-program --flag']), 3, /no-such-program/);
});

test('when every server fails, each is named in one message', async () => {
  const { run, config } = scratch();
  const result = await run(['resources', ...config({ a: { command: './one' }, b: { command: './two' } })]);
  expectOneError(result, 3, /one[\s\S]*two/);
});

test('a refused connection exits 3, and shows no secret from the URL', async () => {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address();
  await once(listener.close(), 'close');
  const flags = ['--server', `http://127.0.0.1:${port}/mcp?api_key=hunter2hunter2`];
  const [call, servers] = await Promise.all([runCli(['call', 'x', ...flags]), runCli(['servers', '--json', ...flags])]);
  expectOneError(call, 3, /refused/i);
  expect(servers.code).toBe(3);
  expect(call.stderr + servers.stdout + servers.stderr).not.toContain('hunter2');
});

test.each([
  ['{ "mcpServers": {\n "a": { "command" "x" } } }', /broken\.json.*2/],
  ['{ "mcpServers": { "a": { "args": [] } } }', /broken\.json.*command/],
  ['{ "mcpServers": {} }', /broken\.json/],
])('the config %j exits 2 and does not fall back on the demo', async (content, pattern) => {
  const { run, write } = scratch();
  expectOneError(await run(['tools', '--config', write('broken.json', content)]), 2, pattern);
});

test('an unknown tool exits 2 with a suggestion, and leaves no process', async () => {
  const { runOnFixture, started, running } = scratch();
  expectOneError(await runOnFixture(['call', 'ecoh']), 2, /Did you mean "echo"/);
  expect(started()).not.toEqual([]);
  expect(running()).toEqual([]);
});

test.each([
  [['tols'], /unknown command 'tols'[\s\S]*tools/],
  [['tools', '--jsno'], /--json/],
  [['call'], /missing required argument 'tool'/],
  [['demo', '--http', 'x'], /port from 0/],
  [['tools', '--server', 'nope.py'], /no script nope\.py/],
  [['tools', '--server', 'localhost:8083/mcp'], /http:\/\//],
  [['tools', '--server', 'servers.json'], /--config/],
])('the usage %j exits 2 with the next step', async (args, pattern) => {
  expectOneError(await scratch().run(args), 2, pattern);
});

test('help goes to stdout, with examples', async () => {
  expect(await runCli(['call', '--help'])).toMatchObject({ code: 0, stdout: expect.stringMatching(/Examples:/) });
});

test('a silent tool times out, and its server is ended', async () => {
  const { runOnFixture, running } = scratch();
  expectOneError(await runOnFixture(['call', 'hang', '--timeout', '0.1']), 1, /hang/);
  expect(running()).toEqual([]);
});

test.skipIf(process.platform === 'win32')(
  'SIGINT, SIGTERM and SIGHUP cancel the call and leave no server',
  async () => {
    const { server, running, started } = scratch();
    const interrupt = async (signal) => {
      const cli = startCli(['call', 'hang', '--verbose', ...server]);
      await cli.waitFor(/hanging now/);
      cli.child.kill(signal);
      const { code, stderr } = await cli.done;
      expect(stderr).toContain('notifications/cancelled');
      expect(stderr).not.toMatch(/^(error|warning):/m);
      return code;
    };
    expect(await Promise.all(['SIGINT', 'SIGTERM', 'SIGHUP'].map(interrupt))).toEqual([130, 143, 129]);
    expect(started()).toHaveLength(3);
    expect(running()).toEqual([]);
  },
);

test('a long result arrives whole, and a reader that leaves early causes no error', async () => {
  const { server, running } = scratch();
  const early = startCli(['call', 'flood', ...server]);
  early.child.stdout.once('data', () => early.child.stdout.destroy());
  const whole = await runCli(['call', 'flood', ...server]);
  expect(whole.stdout).toHaveLength(2_000_000);
  expect(await early.done).toMatchObject({ code: 0, stderr: '' });
  expect(running()).toEqual([]);
});
