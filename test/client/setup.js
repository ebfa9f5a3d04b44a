import { readFileSync } from 'node:fs';
import { createClient } from 'toolbay';
import { onTestFinished } from 'vitest';
import { startScripted } from '../support/scripted-server.js';

/** A client that is closed with the test. Its events are in `events`, and its warnings in `warnings()`. */
export function openClient(target, options) {
  const events = [];
  const client = createClient(target, { onEvent: (event) => events.push(event), ...options });
  onTestFinished(() => client.close());
  const warnings = () => events.flatMap((event) => (event.type === 'warning' ? event.message : [])).join('\n');
  return { client, events, warnings };
}

export async function scripted(transport, script) {
  const server = await startScripted(transport, script);
  onTestFinished(() => server.close());
  return server;
}

export async function connected(transport, script, { entry, ...options } = {}) {
  const server = await scripted(transport, script);
  return { server, ...openClient({ ...server.entry, ...entry }, options) };
}

export const failureOf = (promise) =>
  promise.then(
    (value) => Promise.reject(new Error(`Expected a failure, got ${JSON.stringify(value)}`)),
    (error) => error,
  );

export const script = (code, more) => ({ command: process.execPath, args: ['-e', code], ...more });

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // In a container, nothing may ever collect an orphan that has died.
    return process.platform !== 'linux' || !/\) Z/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
