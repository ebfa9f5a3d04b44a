import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

async function isListening(port) {
  const socket = connect(port, '127.0.0.1');
  const isUp = await once(socket, 'connect').catch(() => false);
  socket.destroy();
  return Boolean(isUp);
}

/** Starts a program, and resolves to the means to kill it once it listens on the port. */
export async function startListening(port, command, args, env) {
  const child = spawn(command, args, { env: { ...process.env, ...env }, stdio: 'ignore', detached: true });
  const exited = once(child, 'exit');
  const kill = async () => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL');
    await exited;
  };
  // A launcher's child can outlast it for a moment, and would pass for the next server on the port.
  const killAndWait = async () => {
    await kill();
    while (await isListening(port)) await sleep(20);
  };
  onTestFinished(kill);
  while (child.exitCode === null) {
    if (await isListening(port)) return killAndWait;
    await sleep(50);
  }
  throw new Error(`${command} ${args.join(' ')} exited with code ${child.exitCode}`);
}
