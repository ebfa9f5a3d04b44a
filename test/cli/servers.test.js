import { chmodSync, copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli, startCli } from '../support/cli.js';
import { FIXTURE, scratch } from './scratch.js';

const BMI = ['calculate_bmi', 'weight_kg=70', 'height_m=1.75'];

test('with nothing configured, the demo server answers and the CLI says so', async () => {
  const { code, stdout, stderr } = await scratch().run(['call', ...BMI]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/22\.(9|86)/);
  expect(stderr).toContain('demo server');
});

test('the demo serves HTTP on a chosen path, and a URL is enough to call it', async () => {
  const [url] = await startCli(['demo', '--http', '0', '--path', '/my-path']).waitFor(/http:\S+\/my-path/);
  const { stdout, stderr } = await runCli(['call', ...BMI, '--server', url]);
  expect(stdout).toMatch(/22\.(9|86)/);
  expect(stderr).not.toContain('demo');
});

test('the demo on stdio ends when its input does', async () => {
  expect(await runCli(['demo'])).toMatchObject({ code: 0, stdout: '', stderr: '' });
});

test('several scripts get names of their own, also from a path with spaces', async () => {
  const { run, cwd } = scratch();
  const script = join(cwd, 'notes.mjs');
  copyFileSync(FIXTURE, script);
  const { stdout } = await run(['servers', '--json', '--server', script, '--server', 'node notes.mjs']);
  expect(JSON.parse(stdout).map(({ name, state }) => `${name} ${state}`)).toEqual(['notes ready', 'notes-2 ready']);
});

test.skipIf(process.platform === 'win32').each([
  [['--server', 'app/server.py'], 'server.py'],
  [['--server', 'server.py', '--server-dir', 'app'], 'server.py'],
  [['--server', 'app/server.py', '--server-dir', 'app'], 'server.py'],
])('--use-uv with %j hands uv the folder and the script', async (flags, script) => {
  const { run, cwd, write } = scratch();
  mkdirSync(join(cwd, 'app'));
  write('app/server.py', '');
  write('uv', `#!/bin/sh\nprintf '%s\\n' "$@" > "${cwd}/uv-args"\nexec "${process.execPath}" "${FIXTURE}"\n`);
  chmodSync(join(cwd, 'uv'), 0o755);
  const { code } = await run(['tools', '--use-uv', ...flags], { env: { PATH: cwd + delimiter + process.env.PATH } });
  expect(code).toBe(0);
  expect(readFileSync(join(cwd, 'uv-args'), 'utf8')).toBe(`--directory\n${join(cwd, 'app')}\nrun\n${script}\n`);
});

test('a broken server is reported once, and the others go on', async () => {
  const { run, config, entry } = scratch();
  const { code, stdout, stderr } = await run(['tools', ...config({ good: entry, gone: { command: './gone' } })]);
  expect(code).toBe(0);
  expect(stdout).toContain('good.echo(');
  expect(stderr.match(/^warning: .*gone/gm)).toHaveLength(1);
});
