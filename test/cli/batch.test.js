import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scripted } from '../client/setup.js';
import { startCli } from '../support/cli.js';
import { hasPty, startInTerminal } from '../support/terminal.js';
import { modelWith, scratch } from './scratch.js';

const jsonLines = (items) => items.map((item) => `${JSON.stringify(item)}\n`).join('');

async function batchOf(input, script, serverScript) {
  const folder = scratch();
  const [model, server] = [await modelWith(script), await scripted('http', serverScript)];
  const args = ['batch', folder.write(input[0], input[1]), '-o', 'out.jsonl', '--server', server.entry.url, '--yes'];
  const env = { ...folder.home, ...model.envFor('anthropic') };
  const lines = () =>
    folder
      .read('out.jsonl')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { ...folder, model, server, args, env, lines, batch: (...more) => folder.run([...args, ...more], { env }) };
}

test('each item gets one line, failures stop nothing, and a second run only retries them', async () => {
  let isDown = true;
  const script = ({ question }) => (question === 'fails' && isDown ? { status: 400 } : `re: ${question}`);
  const input = `\uFEFF${jsonLines([{ id: 1, prompt: '你好' }, { id: '1', prompt: 'fails' }, { id: 'empty' }])}\r\n{oops\r\n{"id":0,"prompt":"last"}`;
  const { batch, lines, model, server } = await batchOf(['in.jsonl', input], script);
  const outcomes = () => new Map(lines().map(({ id, answer, error }) => [id, error?.code ?? answer]));
  expect((await batch()).code).toBe(1);
  expect(outcomes()).toEqual(
    new Map([
      [1, 're: 你好'],
      ['1', 'MODEL'],
      ['empty', 'CONFIG'],
      ['line 5', 'CONFIG'],
      [0, 're: last'],
    ]),
  );
  expect(server.count('initialize')).toBe(1);
  isDown = false;
  await batch();
  expect([lines().length, outcomes().get('1'), model.requests.length]).toEqual([5, 're: fails', 4]);
});

test('plain prompts run as many at once as was asked', async () => {
  const waiting = [];
  const script = ({ question }) =>
    new Promise((resolve) => waiting.push(() => resolve(question)) === 6 && waiting.forEach((go) => void go()));
  const { batch, lines } = await batchOf(['in.txt', 'a\n\nb\rc\r\nd\ne\nf'], script);
  expect((await batch('--concurrency', '6')).code).toBe(0);
  expect(
    lines()
      .map(({ id, answer }) => `${id}${answer}`)
      .sort(),
  ).toEqual(['1a', '3b', '4c', '5d', '6e', '7f']);
});

test('a kill loses nothing finished, and a write that was cut off is reported and not repeated', async () => {
  let hangs = true;
  const script = ({ question, results }) => {
    if (hangs && (question === 'reads' || (question === 'writes' && results.length > 0))) return { hang: true };
    return question === 'writes' && results.length === 0 ? { calls: [{ name: 'write', args: { text: 'x' } }] } : 'ok';
  };
  const { batch, lines, args, env, cwd, model, server, read } = await batchOf(
    ['in.txt', 'done\nwrites\nreads\n'],
    script,
  );
  const { child, done } = startCli(args, { env, cwd });
  await expect.poll(() => model.requests.length === 4 && read('out.jsonl').length > 0, { timeout: 20_000 }).toBe(true);
  child.kill('SIGKILL');
  await done;
  appendFileSync(join(cwd, 'out.jsonl'), '{"version":1,"id":3,"prom');
  hangs = false;
  for (const _ of [1, 2]) expect((await batch()).code).toBe(1);
  expect(
    lines()
      .map(({ id, answer, error }) => [id, answer ?? error.code])
      .sort(),
  ).toEqual([
    [1, 'ok'],
    [2, 'OUTCOME_UNKNOWN'],
    [3, 'ok'],
  ]);
  expect([server.writes, model.requests.length, existsSync(join(cwd, 'out.jsonl.journal'))]).toEqual([['x'], 5, false]);
});

test.each([
  [
    'a repeated id',
    [
      'in.jsonl',
      jsonLines([
        { id: 1, prompt: 'a' },
        { id: 1, prompt: 'b' },
      ]),
    ],
    undefined,
    /in\.jsonl:2.*line 1/,
  ],
  ['a JSON array', ['in.json', '[\n{"id":1}\n]'], undefined, /one object on each line/],
  ['an empty input', ['in.txt', '\n'], undefined, /no items/],
  ['UTF-16', ['in.txt', Buffer.from('\uFEFFhello', 'utf16le')], undefined, /UTF-8/],
  ["someone else's output file", ['in.txt', 'a'], 'my notes\n', /would be lost/],
  ['a changed prompt', ['in.txt', 'a'], jsonLines([{ version: 1, id: 1, promptHash: 'other' }]), /another prompt/],
])('%s is refused before anything runs', async (_, input, existing, message) => {
  const { batch, model, write, read } = await batchOf(input, []);
  write('out.jsonl', existing ?? '');
  expect(await batch()).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  expect([model.requests, read('out.jsonl')]).toEqual([[], existing ?? '']);
});

test('a batch never falls back on the demo server', async () => {
  const { run, write } = scratch();
  expect(await run(['batch', write('in.txt', 'a'), '-o', 'out.jsonl', '--model', 'ollama/x'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('No server'),
  });
});

test.runIf(hasPty)('a terminal gets a progress bar, which is cleared for the summary', async () => {
  const { args, env, cwd } = await batchOf(['in.txt', 'a\nb\n'], () => 'Done.');
  const { exited, raw } = startInTerminal(args, { ...env, NO_COLOR: '1' }, cwd);
  expect([await exited, raw()]).toEqual([0, expect.stringMatching(/█+░+ 1 of 2.*█{24} 2 of 2.*\[K2 of 2 answered/s)]);
});
