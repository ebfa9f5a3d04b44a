import { homedir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runCli } from '../support/cli.js';
import { hasPty, startInTerminal } from '../support/terminal.js';
import { modelWith } from './scratch.js';

const BMI = { name: 'demo__calculate_bmi', args: { weight_kg: 70, height_m: 1.75 } };
const edit = (text) => ({
  name: 'demo__edit_document',
  args: { doc_id: 'report.pdf', old_str: 'sound', new_str: `sound ${text}` },
});

const questionsOf = ({ messages }) => messages.filter(({ role }) => role === 'user').map(({ text }) => text);

describe('piped lines', () => {
  test('with no model, commands work with or without a slash', async () => {
    const lines = [
      '\ufeffservers',
      'Tools',
      '',
      '/call calculate_bmi weight_kg=70 height_m=1.75',
      '/help',
      'quit',
      'Hi',
    ];
    const { code, stdout } = await runCli([], { input: lines.join('\r\n') });
    expect(stdout).toMatch(/demo.*ready.*demo\.calculate_bmi\(.*22\.\d.*\/clear/s);
    expect(code).toBe(0);
  });

  test('a line that fails sets the exit code, and the rest still run', async () => {
    const input =
      'Hi\n/tols\n/call calculate_bmi weight_kg=@-\n/call calculate_bmi {"weight_kg": 70, "height_m": 1.75}';
    const { code, stdout, stderr } = await runCli(['chat'], { input });
    expect(stderr).toMatch(/No model is set up.*ANTHROPIC_API_KEY.*Did you mean "\/tools".*is using stdin/s);
    expect(stdout).toMatch(/22\.\d/);
    expect(code).toBe(2);
  });

  test('history carries across turns and models until it is cleared, without refused questions', async () => {
    const model = await modelWith([{ calls: [BMI] }, 'One.', { status: 400 }, 'Two.', 'Three.']);
    const input = 'First\nRefused\n/model anthropic/other\ntools please\n/clear\n/etc/hosts is what?\n';
    const { stdout, stderr } = await runCli(['chat'], { input, env: model.envFor('anthropic') });
    expect(stdout).toBe('One.\nTwo.\nThree.\n');
    expect(stderr).toMatch(
      /→ demo\.calculate_bmi \{"weight_kg":70.*✓ demo\.calculate_bmi [\d.]+ m?s.*22\.\d.*20 in, 10 out/s,
    );
    expect(model.requests.slice(3).map(questionsOf)).toEqual([['First', 'tools please'], ['/etc/hosts is what?']]);
    expect(model.requests[3].model).toBe('other');
  });

  test('the next line is never taken for an approval', async () => {
    const model = await modelWith([{ calls: [edit('a')] }, 'Refused.', 'Why?']);
    const { stderr } = await runCli(['chat'], { input: 'Edit\ny\n', env: model.envFor('anthropic') });
    expect(stderr).toMatch(/--allow demo\.edit_document/);
    expect(model.requests[2].question).toBe('y');
  });

  test.each([
    [['--model', 'anthropic/some-model'], /ANTHROPIC_API_KEY/, 2],
    [[join(homedir(), 'no-such-program')], /no-such-program/, 3],
  ])('a chat that cannot start gives one message (%#)', async (args, message, exitCode) => {
    const { code, stderr } = await runCli(['chat', ...args], { input: 'Hi\nAgain\n' });
    expect(stderr).toMatch(message);
    expect(stderr.match(/^error:|^warning:|^\s+at /gm)).toEqual(['error:']);
    expect(code).toBe(exitCode);
  });
});

describe.skipIf(!hasPty)('in a terminal', () => {
  test('a write asks with its full arguments, and keys typed earlier do not answer', async () => {
    const long = `${'x'.repeat(400)}END`;
    const twice = { calls: [edit('b'), edit('c')] };
    const model = await modelWith([{ calls: [BMI, edit(long)] }, 'Left alone.', twice, 'Edited.']);
    const { see, type, exited } = startInTerminal([], model.envFor('anthropic'));
    await see('> ');
    type('Edit\ry\r');
    await see(long);
    await see('[N]o');
    type('\r');
    await see('not approved');
    await see('[N]o');
    type('a\r');
    await see('Edited.');
    await see('> ');
    type('\x04');
    expect(await exited).toBe(0);
    expect(model.requests[2].question).toBe('y');
    expect(model.requests[3].results.map(({ isError }) => isError)).toEqual([false, false]);
  });

  test('Ctrl-C stops only the turn, also at an approval, and a paste is one question', async () => {
    const stalls = { text: 'Half of it', breakAfter: 'text', hang: true };
    const model = await modelWith([stalls, { calls: [edit('a')] }, 'Still here.']);
    const { see, type, exited } = startInTerminal([], model.envFor('anthropic'));
    await see('> ');
    type('One\r');
    await see('Ha');
    type('\x03');
    await see('Stopped.');
    type('Two\r');
    await see('[N]o');
    type('\x03');
    await see('Stopped.');
    type('dropped\x03\x1b[200~你好\rשלום\tİı\x1b[201~\r');
    await see('Still here.');
    type('exit\r');
    expect(await exited).toBe(0);
    expect(model.requests[2].question).toMatch(/(^|\n)你好\nשלום\tİı$/);
  });

  test('the prompt works while a server is still starting', async () => {
    const silent = `"${process.execPath}" -e "process.stdin.resume()"`;
    const { see, type, exited } = startInTerminal(['chat', silent]);
    await see('> ');
    type('/serv\t');
    await see('ers ');
    type('\r');
    await see('connecting');
    type('quit\r');
    expect(await exited).toBe(0);
  });

  test('the chat ends when no server can be reached', async () => {
    const { see, exited } = startInTerminal(['chat', join(homedir(), 'no-such-program')]);
    await see('error:');
    expect(await exited).toBe(3);
  });
});
