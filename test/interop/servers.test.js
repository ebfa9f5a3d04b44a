import { execFileSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { isRunning, openClient } from '../client/setup.js';
import { runCli } from '../support/cli.js';
import { freePort, startListening } from '../support/real-servers.js';
import { fromNpm, fromPyPi, pathOf } from './packages.js';

const script = (name) => ({ command: 'uv', args: ['run', pathOf(`servers/${name}`)] });
const ADDER = pathOf('../../.cache/adder');
const SUM = ['add', { a: 19, b: 23 }, '42'];

test.each([
  ['FastMCP', script('fast.py'), ...SUM],
  ['an early Python SDK', script('old.py'), ...SUM],
  ['the Go SDK', { command: ADDER }, ...SUM],
  ['mcp-server-time', fromPyPi('time'), 'get_current_time', { timezone: 'Asia/Tokyo' }, '+09:00'],
  ['server-memory', fromNpm('mcp-server-memory'), 'search_nodes', { query: 'nobody' }, 'entities'],
  [
    'a server behind npx',
    { command: 'npx', args: ['-y', '@modelcontextprotocol/server-everything@2026.8.31'], cwd: process.env.HOME },
    'get-sum',
    { a: 19, b: 23 },
    '42',
  ],
])('%s works over stdio, comes back after a kill, and leaves no process', async (_, entry, name, args, expected) => {
  const { client, warnings } = openClient(entry);
  expect((await client.callTool(name, args)).text).toContain(expected);
  const [{ pid }] = client.servers();
  process.kill(pid, 'SIGKILL');
  await expect.poll(() => client.servers()[0].state).toBe('lost');
  expect((await client.callTool(name, args)).text).toContain(expected);
  const groups = [pid, client.servers()[0].pid];
  await client.close();
  const processes = execFileSync('ps', ['-eo', 'pid=,pgid='], { encoding: 'utf8' }).trim().split('\n');
  const members = processes
    .map((line) => line.trim().split(/ +/).map(Number))
    .filter(([, group]) => groups.includes(group));
  expect([members.filter(([member]) => isRunning(member)), warnings()]).toEqual([[], '']);
});

test.each([
  ['FastMCP', 'http', (port) => ['uv', [...script('fast.py').args, 'http', String(port)]]],
  ['FastMCP', 'sse', (port) => ['uv', [...script('fast.py').args, 'sse', String(port)]]],
  ['a 1.x Python SDK', 'http', (port) => ['uv', [...script('session.py').args, 'streamable-http', String(port)]]],
  ['a 1.x Python SDK', 'sse', (port) => ['uv', [...script('session.py').args, 'sse', String(port)]]],
  ['the Go SDK', 'http', (port) => [ADDER, [`127.0.0.1:${port}`]]],
])('%s works over %s on a path of its own, also after a restart', async (name, transport, launch) => {
  const port = await freePort();
  const kill = await startListening(port, ...launch(port));
  const { client } = openClient(`http://127.0.0.1:${port}/my/own/path`);
  const onProgress = vi.fn();
  expect((await client.callTool('add', { a: 19, b: 23 }, { onProgress })).structuredContent).toEqual({ result: 42 });
  expect([client.servers()[0].transport, onProgress.mock.calls.length]).toEqual([
    transport,
    name === 'FastMCP' ? 1 : 0,
  ]);
  await kill();
  await startListening(port, ...launch(port));
  expect((await client.callTool('add', { a: 1, b: 2 })).structuredContent).toEqual({ result: 3 });
});

test('mcp-server-git reads a repository', async () => {
  const repo_path = mkdtempSync(join(process.env.HOME, 'repo-'));
  execFileSync('git', ['init', '-q', '-b', 'trunk', repo_path]);
  expect((await openClient(fromPyPi('git')).client.callTool('git_status', { repo_path })).text).toContain('trunk');
});

test('the chat runs a Python script with uv', async () => {
  const args = ['chat', 'fast.py', '--use-uv', '--server-dir', pathOf('servers')];
  const { code, stdout } = await runCli(args, { input: 'tools\n/call add a=19 b=23\nquit\n' });
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringMatching(/Adds two numbers.*42/s) });
});
