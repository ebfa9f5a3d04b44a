import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { runCli } from '../support/cli.js';

test.each([
  ['zsh', '-f', 'print $_comps[toolbay]', '_toolbay'],
  ['fish', '--no-config', 'complete -C "toolbay batch --conc"', '--concurrency'],
])('the completion script works in a %s that has no settings', async (shell, bare, probe, expected) => {
  const { stdout: script } = await runCli(['completion', shell]);
  expect(execFileSync(shell, [bare, '-c', `${script}\n${probe}`], { encoding: 'utf8' })).toContain(expected);
});
