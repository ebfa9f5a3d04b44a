import { spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { expect, onTestFinished, vi } from 'vitest';
import { isRunning } from '../client/setup.js';
import { CLI } from './cli.js';

// Node has no pseudo-terminal of its own.
const PTY = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';
export const hasPty = spawnSync('python3', ['-c', 'import pty']).status === 0;

export function startInTerminal(args, env, cwd) {
  const pidFile = join(process.env.HOME, `${randomUUID()}.pid`);
  const notingPid = ['sh', '-c', 'echo $$ > "$0"; exec "$@"', pidFile];
  const child = spawn('python3', ['-c', PTY, ...notingPid, process.execPath, CLI, ...args], {
    cwd,
    env: { ...process.env, TERM: 'xterm', ...env },
  });
  const exited = once(child, 'close').then(([code]) => code);
  // The CLI itself is ended and awaited, so that nothing still writes to the home folder when that is removed.
  onTestFinished(async () => {
    const pid = Number(readFileSync(pidFile, 'utf8'));
    if (child.exitCode === null && isRunning(pid)) process.kill(pid);
    await exited;
  });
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
