import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { expect, onTestFinished, vi } from 'vitest';
import { CLI } from './cli.js';

// Node has no pseudo-terminal of its own.
const PTY = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';
export const hasPty = spawnSync('python3', ['-c', 'import pty']).status === 0;

export function startInTerminal(args, env, cwd) {
  const child = spawn('python3', ['-c', PTY, process.execPath, CLI, ...args], {
    cwd,
    env: { ...process.env, TERM: 'xterm', ...env },
  });
  const exited = once(child, 'close').then(([code]) => code);
  onTestFinished(() => child.kill());
  let output = '';
  let seen = 0;
  child.stdout.setEncoding('utf8').on('data', (text) => {
    output += text;
  });
  const look = (text) => {
    const unseen = stripVTControlCharacters(output).slice(seen);
    expect(unseen).toContain(text);
    seen += unseen.indexOf(text) + text.length;
  };
  return {
    exited,
    raw: () => output,
    type: (keys) => child.stdin.write(keys),
    see: (text) => vi.waitFor(() => look(text), { timeout: 20_000, interval: 10 }),
  };
}
