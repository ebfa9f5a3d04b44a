// Runs the built CLI as a user would, in a process of its own.
import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const CLI = fileURLToPath(new URL('../../dist/bin/toolbay.js', import.meta.url));

/**
 * Starts the CLI with its stdin open; it is ended with the test at the latest.
 * `waitFor(pattern)` gives the first match on stdout or stderr, and `done` gives `{ code, signal, stdout, stderr }`.
 */
export function startCli(args, { env, cwd } = {}) {
  const plain = { ...process.env, FORCE_COLOR: undefined, NO_COLOR: undefined };
  const child = spawn(process.execPath, [CLI, ...args], { cwd, env: { ...plain, ...env } });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
      child.emit('output');
    });
  }
  // The CLI may end without reading its input.
  child.stdin.on('error', () => {});
  const done = new Promise((resolve) => child.on('close', (code, signal) => resolve({ code, signal, ...output })));
  onTestFinished(async () => {
    child.kill();
    await done;
  });

  const waitFor = (pattern) =>
    new Promise((resolve, reject) => {
      const look = () => {
        const match = output.stdout.match(pattern) ?? output.stderr.match(pattern);
        if (!match) return;
        child.off('output', look);
        resolve(match);
      };
      child.on('output', look);
      look();
      done.then(() =>
        reject(new Error(`The CLI ended without printing ${pattern}:\n${output.stdout}${output.stderr}`)),
      );
    });
  return { child, output, waitFor, done };
}

/** Runs the CLI to its end, with `input` on stdin. */
export function runCli(args, { input = '', ...options } = {}) {
  const { child, done } = startCli(args, options);
  child.stdin.end(input);
  return done;
}
