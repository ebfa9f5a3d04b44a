import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, statSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { scripted } from '../client/setup.js';
import { say, tool } from '../support/scripted-server.js';
import { hasPty, startInTerminal } from '../support/terminal.js';
import { modelWith, scratch } from './scratch.js';

const namesOf = ({ stdout }) => JSON.parse(stdout).map(({ name }) => name);

test("a folder's config starts nothing until it is trusted, and again after it changes", async () => {
  const { write, run, entry, started } = scratch();
  write('.mcp.json', { mcpServers: { mine: entry } });
  expect(await run(['tools'])).toMatchObject({ code: 2, stderr: expect.stringContaining('toolbay trust') });
  expect([(await run(['ask', '--yes', 'Hi'])).code, started()]).toEqual([2, []]);
  expect((await run(['trust'])).stderr).toContain('fixture-server.js');
  expect(JSON.parse((await run(['servers', '--json'])).stdout)).toMatchObject([{ name: 'mine', origin: { line: 3 } }]);
  write('.mcp.json', { mcpServers: { other: entry } });
  expect([(await run(['tools'])).code, started().length]).toEqual([2, 1]);
});

test.skipIf(!hasPty)('a person is shown what a config would run, and asked', async () => {
  const { write, entry, home, cwd, run } = scratch();
  write('toolbay.json', { mcpServers: { mine: entry } });
  const { see, type, exited } = startInTerminal(['servers'], home, cwd);
  await see('fixture-server.js');
  await see('[y/N]');
  type('y\r');
  await see('ready');
  expect([await exited, (await run(['servers'])).code]).toEqual([0, 0]);
});

test("a .env gives a model's key only once trusted, and one that has none is left alone", async () => {
  const { write, run } = scratch();
  const model = await modelWith(['Hello.']);
  write('.env', 'DATABASE_URL=x');
  expect((await run(['tools'])).stderr).not.toContain('trust');
  write(
    '.env',
    `\uFEFF${Object.entries(model.envFor('anthropic'))
      .map((pair) => pair.join('='))
      .join('\r\n')}`,
  );
  expect(await run(['ask', 'Hi'])).toMatchObject({ code: 2, stderr: expect.stringContaining('toolbay trust') });
  expect((await run(['trust'])).stderr).not.toContain(model.apiKey);
  expect((await run(['ask', 'Hi'])).stdout).toBe('Hello.\n');
});

test("servers are added to and removed from the user's own config, which also names the model", async () => {
  const { run, write, read, entry, cwd } = scratch();
  const model = await modelWith(['Hello.']);
  await run(['add', 'first', '-e', 'A=b=c', '--', entry.command, ...entry.args, '-y']);
  expect(statSync(join(cwd, 'home/toolbay/config.json')).mode & 0o077).toBe(0);
  expect(JSON.parse(read('home/toolbay/config.json')).mcpServers.first).toEqual({
    command: 'node',
    args: [...entry.args, '-y'],
    env: { A: 'b=c' },
  });
  expect((await run(['add', 'first', 'https://example.com'])).code).toBe(2);
  await run(['add', '--project', 'second', (await scripted('http')).entry.url, '-H', 'X-A: b']);
  expect(namesOf(await run(['servers', '--json']))).toEqual(['first', 'second']);
  expect((await run(['remove', 'frist'])).stderr).toContain('"first"?');
  await run(['remove', 'first']);
  write('home/toolbay/config.json', { model: 'openai/from-config' });
  await run(['ask', 'Hi'], { env: model.env });
  expect(model.requests).toMatchObject([{ model: 'from-config' }]);
});

test("another product's servers are offered, not started, and can be imported", async () => {
  const { run, write, entry, started } = scratch();
  write('home/.cursor/mcp.json', { mcpServers: { theirs: entry, broken: { args: [] } } });
  expect((await run(['tools'])).stderr).toContain('To use the servers of Cursor, run: toolbay import');
  expect([(await run(['import'])).stdout, started()]).toEqual([expect.stringContaining('Cursor: theirs'), []]);
  expect(await run(['import', 'cursor'])).toMatchObject({ code: 1, stderr: expect.stringContaining('Not imported') });
  expect(namesOf(await run(['servers', '--json']))).toEqual(['theirs']);
});

test('doctor says what works, and why the rest does not', async () => {
  const { run, config, entry } = scratch();
  const model = await modelWith(['OK']);
  const flags = config({ good: entry, missing: { command: 'no-such-program' }, odd: { url: 5 } });
  const { code, stdout } = await run(['doctor', '--json', ...flags], {
    env: { ...model.envFor('openai'), OPENAI_API_KEY: 'wrong-key' },
  });
  const found = Object.fromEntries(
    JSON.parse(stdout).map(({ name, status, message }) => [name, `${status} ${message}`]),
  );
  expect(code).toBe(2);
  expect([found.good, found.missing, found.odd, found.model].join('\n')).toMatch(
    /^ok .*\nfailed .*Install it.*\nfailed .*"url".*\nfailed .*OPENAI_API_KEY/,
  );
  expect(await run(['doctor'], { env: model.env })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('answers'),
  });
});

test("tools are found by words, and a key in a tool's result stays out of JSON", async () => {
  const { run, config } = scratch();
  expect(namesOf(await run(['tools', '--search', 'editing documents', '--limit', '1', '--json']))).toEqual([
    'demo__edit_document',
  ]);
  const { entry } = await scripted('http', { on: { echo: () => say('key-0123456789 is yours') } });
  const flags = config({ s: { ...entry, headers: { 'X-Api-Key': 'key-0123456789' } } });
  const { stdout, stderr } = await run(['call', 'echo', '--json', '--verbose', ...flags]);
  expect([stdout, stderr]).toEqual([
    expect.stringContaining('[hidden] is yours'),
    expect.stringContaining('[hidden] is yours'),
  ]);
});

test('an answer is held to an output schema', async () => {
  const model = await modelWith(['{"n": "one"}', '{"n": 1}']);
  const { stdout } = await scratch().run(
    ['ask', 'Count', '--output-schema', '{"properties":{"n":{"type":"number"}}}'],
    { env: model.env },
  );
  expect(JSON.parse(stdout)).toEqual({ n: 1 });
});

test('a download needs its own flag', async () => {
  expect(await scratch().run(['ask', '--yes', '--model', 'local', 'Hi'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--allow-download'),
  });
});

test('the types check names, arguments and structured results', async () => {
  const { run, write, config, cwd } = scratch();
  const node = {
    type: 'object',
    properties: { value: { enum: [1, '*/ x'] }, children: { type: 'array', items: { $ref: '#/$defs/node' } } },
  };
  const inputSchema = {
    properties: {
      id: { type: 'string', description: '*/ oops /*' },
      'a"b': { $ref: '#/$defs/node' },
      loop: { $ref: '#/$defs/loop' },
    },
    required: ['id'],
    $defs: { node, loop: { $ref: '#/$defs/loop' } },
  };
  const { entry } = await scripted('http', {
    tools: [
      tool('ping'),
      {
        name: 'get',
        inputSchema,
        outputSchema: { properties: { size: { type: ['integer', 'null'] } }, required: ['size'] },
      },
    ],
  });
  await run(['types', '-o', 'tools.d.ts', ...config({ s: entry })]);
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(resolve('.'), join(cwd, 'node_modules/toolbay'));
  write(
    'app.mts',
    `import { createClient } from 'toolbay';
    import { createAgent } from 'toolbay/agent';
    import { anthropic } from 'toolbay/formats';
    const mcp = createClient('http://127.0.0.1');
    const size: number | null | undefined = (await mcp.callTool('s.get', { id: 'a', 'a"b': { children: [{ value: 1 }] } })).structuredContent?.size;
    await mcp.callTool('ping');
    await mcp.callTool(String(size), { anything: 1 });
    createAgent({ client: mcp, model: 'local', approve: 'all' });
    anthropic.answer(mcp, { content: [] });
    // @ts-expect-error
    await mcp.callTool('s__gte', { id: 'a' });
    // @ts-expect-error
    await mcp.callTool('s__get');
    // @ts-expect-error
    await mcp.safeCallTool('get', { id: 1 });
    // @ts-expect-error
    await mcp.callTool('get', { id: 'a', idd: 'b' });
    // @ts-expect-error
    (await mcp.callTool('get', { id: 'a' })).structuredContent?.weight;`,
  );
  write('tools.ts', (await run(['types', ...config({ s: entry })])).stdout);
  const flags = `--noEmit --strict --skipLibCheck --module nodenext --target esnext --types node --typeRoots ${resolve('node_modules/@types')}`;
  for (const declarations of ['tools.d.ts', 'tools.ts']) {
    expect(
      spawnSync(resolve('node_modules/.bin/tsc'), [...flags.split(' '), 'app.mts', declarations], {
        cwd,
        encoding: 'utf8',
      }),
    ).toMatchObject({ stdout: '', status: 0 });
  }
});

test('bash completes commands and flags', async () => {
  const { stdout } = await scratch().run(['completion', 'bash']);
  const completing = (...words) =>
    `COMP_WORDS=(toolbay ${words.join(' ')}); COMP_CWORD=${words.length}; _toolbay; echo "\${COMPREPLY[*]}"`;
  expect(
    execFileSync('bash', ['-c', `${stdout}\n${completing('log')}\n${completing('batch', '--conc')}`], {
      encoding: 'utf8',
    }),
  ).toBe('login logout\n--concurrency\n');
});

test('a .env that is not UTF-8 is named, not misread', async () => {
  const { run, write } = scratch();
  write('.env', Buffer.from('\ufeffOPENAI_API_KEY=abc', 'utf16le'));
  expect((await run(['ask', 'Hi'])).stderr).toMatch(/\.env: it is not UTF-8/);
});

test('a config that cannot be written is not said to be in use', async () => {
  const { code, stderr } = await scratch().run([
    'add',
    'a',
    'https://example.com/mcp',
    '--config',
    `${'x'.repeat(247)}.json`,
  ]);
  expect([code, stderr]).toEqual([2, expect.stringContaining('Cannot write')]);
});
