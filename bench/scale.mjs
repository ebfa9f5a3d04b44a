// Times each feature on an input and on one ten times its size. A ratio near 10 or below is linear.
import { execFile, fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { editConfig, loadConfig } from '../dist/config/index.js';
import { anthropic } from '../dist/formats/index.js';
import { createClient } from '../dist/index.js';
import { makeTools } from './catalogue.mjs';

const pathOf = (file) => fileURLToPath(new URL(file, import.meta.url));
const home = mkdtempSync(join(tmpdir(), 'toolbay-scale-'));
const echo = (tools = 1) => ({
  command: process.execPath,
  args: [pathOf('servers/echo.mjs'), '--tools', String(tools)],
});
const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const modelServer = fork(pathOf('servers/model.mjs'), [1, 0]);
const [baseUrl] = await once(modelServer, 'message');

const IN_TERMINAL = ['python3', '-c', 'import pty, sys; pty.spawn(sys.argv[1:])'];

function write(name, text) {
  mkdirSync(join(home, name, '..'), { recursive: true });
  writeFileSync(join(home, name), text);
  return join(home, name);
}

function command(args, { tools, input, heapMb = 4000, isInTerminal } = {}) {
  const config = write('servers.json', JSON.stringify({ mcpServers: { s: echo(tools) } }));
  const env = {
    PATH: process.env.PATH,
    TOOLBAY_HOME: home,
    TOOLBAY_MODEL: 'compatible/bench',
    TOOLBAY_BASE_URL: baseUrl,
  };
  const words = [`--max-old-space-size=${heapMb}`, pathOf('../dist/bin/toolbay.js'), ...args, '--config', config];
  return () => {
    const [program, ...rest] = [...(isInTerminal ? IN_TERMINAL : []), process.execPath, ...words];
    const running = promisify(execFile)(program, rest, { env, cwd: home, maxBuffer: Infinity });
    // A terminal has no end of input.
    running.child.stdin[isInTerminal ? 'write' : 'end'](input);
    return running;
  };
}

async function connected(tools, work) {
  const client = createClient(echo(tools));
  await client.listPrompts();
  return () => work(client).finally(client.close);
}

const configOf = (count) =>
  write(
    'many.json',
    JSON.stringify({ mcpServers: Object.fromEntries(numbered(count, (index) => [`s${index}`, echo()])) }, null, 2),
  );

/** Each gets a size, and gives the work to time. */
const JOBS = [
  [
    'a result, in MB',
    1,
    (size) => connected(1, (client) => client.callTool('echo', { text: 'x'.repeat(1000), times: size * 1000 })),
  ],
  ['listing tools', 1000, (size) => connected(size, (client) => client.listTools())],
  [
    'adapting schemas',
    1000,
    (size, tools = makeTools(size)) =>
      () =>
        anthropic.tools(tools),
  ],
  [
    'loading a config, in servers',
    1000,
    (size, file = configOf(size)) =>
      () =>
        loadConfig({ files: [file] }),
  ],
  [
    'editing a config, in servers',
    1000,
    (size, file = configOf(size)) =>
      () =>
        editConfig(file, () => ({ s1: undefined, added: echo() })),
  ],
  ['toolbay tools', 1000, (tools) => command(['tools'], { tools })],
  ['toolbay tools --search', 1000, (tools) => command(['tools', '--search', 'export'], { tools })],
  ['toolbay types', 1000, (tools) => command(['types'], { tools })],
  [
    'toolbay batch, in a 96 MB heap',
    10_000,
    (size) =>
      command(
        [
          'batch',
          write(`${size}.txt`, numbered(size, (index) => `${index} ${'word '.repeat(200)}`).join('\n')),
          '-o',
          `${size}.out`,
          '--concurrency',
          '32',
        ],
        { heapMb: 96 },
      ),
  ],
  [
    'toolbay chat --resume, in turns',
    1000,
    (size) => {
      const turn = JSON.stringify({
        messages: [
          { role: 'user', content: 'Hi '.repeat(100) },
          { role: 'assistant', content: [{ type: 'text', text: 'Ho '.repeat(300) }] },
        ],
      });
      write(`data/conversations/${size}.jsonl`, `{"version":1,"title":"Hi"}\n${`${turn}\n`.repeat(size)}`);
      return command(['chat', '--resume', String(size), '--context-tokens', '99999999'], { input: 'More\n' });
    },
  ],
  [
    'rendering an answer, in KB',
    50,
    (size) => command(['chat'], { input: `Write ${size}\nquit\n`, isInTerminal: true }),
  ],
];

const filters = process.argv.slice(2);
for (const [name, size, prepare] of JOBS.filter(
  ([name]) => filters.length === 0 || filters.some((filter) => name.includes(filter)),
)) {
  const times = [];
  // The first, small run only warms up.
  for (const count of [Math.ceil(size / 10), size, size * 10]) {
    const work = await prepare(count);
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  const [, small, large] = times;
  console.log(
    `${name.padEnd(34)}${size}: ${small.toFixed(0)} ms, ${size * 10}: ${large.toFixed(0)} ms, ${(large / small).toFixed(1)} times`,
  );
}
modelServer.kill();
rmSync(home, { recursive: true });
