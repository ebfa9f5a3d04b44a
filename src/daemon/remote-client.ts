// A client whose servers live in the daemon. It loads no SDK, which is most of what makes a warm command quick.

import { statSync } from 'node:fs';
import type { Socket } from 'node:net';
import { resolve } from 'node:path';
import type { Client } from '../client/api.js';
import type { ClientOptions, RequestOptions } from '../connection/options.js';
import type { ServerStatus } from '../connection/status.js';
import { ToolbayError } from '../errors.js';
import { childEnv } from '../transport/child-env.js';
import { allSockets, reach, socketFor } from './address.js';
import { Line } from './line.js';
import { METHODS, type Method, type Plan, unpackError } from './protocol.js';

const START_ATTEMPTS = 3;

/** @param program What Node runs to be the daemon. */
export async function connectToDaemon(program: string[], plan: Plan, options: ClientOptions): Promise<Client> {
  // Servers inherit the daemon's environment, so another environment, or another build, gets a daemon of its own.
  const env = childEnv({ TOOLBAY_HOME: process.env.TOOLBAY_HOME && resolve(process.env.TOOLBAY_HOME) }, [
    'TOOLBAY_IDLE_SECONDS',
  ]);
  const { TERM: _, ...telling } = env;
  const path = socketFor([
    Object.entries(telling).sort(),
    process.execPath,
    program,
    statSync(program[0] ?? '').mtimeMs,
  ]);
  const opening = {
    type: 'open',
    plan: fromHere(plan),
    folder: process.cwd(),
    traffic: options.traffic,
    listWaitMs: options.listWaitMs,
    canElicit: Boolean(options.onElicit),
  } as const;
  for (let attempt = 1; ; attempt++) {
    const socket = (await reach(path)) ?? (await start(program, env, path));
    const line = socket && new Line(socket, options);
    try {
      if (!line)
        throw new ToolbayError('CONNECT', 'The keep-alive process did not start. Run the command without keep-alive.');
      await line.ask(opening);
      return clientOver(line);
    } catch (error) {
      // A daemon may be leaving just as a command arrives.
      if (attempt === START_ATTEMPTS || (socket && !socket.destroyed)) throw error;
    }
  }
}

/** The daemon has neither this folder nor these variables. */
function fromHere(plan: Plan): Plan {
  const entries = Object.entries(plan.entries).map(([name, entry]) => {
    if (!('command' in entry)) return [name, { ...entry, caFile: entry.caFile && resolve(entry.caFile) }];
    const passed = Object.fromEntries((entry.passEnv ?? []).map((variable) => [variable, process.env[variable]]));
    return [name, { ...entry, cwd: resolve(entry.cwd ?? ''), env: { ...passed, ...entry.env } }];
  });
  return { ...plan, entries: Object.fromEntries(entries) };
}

async function start(program: string[], env: Record<string, string>, path: string): Promise<Socket | undefined> {
  const { spawn } = await import('node:child_process');
  const daemon = spawn(process.execPath, program, {
    env: { ...env, TOOLBAY_SOCKET: path },
    cwd: '/',
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  // It says when it listens, or leaves if another has won the race.
  await new Promise((settled) => daemon.once('message', settled).once('exit', settled).once('error', settled));
  if (daemon.connected) daemon.disconnect();
  daemon.unref();
  return reach(path);
}

function clientOver(line: Line): Client {
  const forward = ([method, position]: [string, number]): [string, unknown] => [
    method,
    (...args: unknown[]) => {
      const options = args[position] as RequestOptions | undefined;
      return line.ask(
        {
          type: 'call',
          method: method as Method,
          args: Object.assign(args, { [position]: { ...options, signal: undefined } }),
        },
        options,
      );
    },
  ];
  const close = (): Promise<void> =>
    line.ask({ type: 'close' }).then(
      () => void line.socket.destroy(),
      () => {},
    );
  // Commands use no other part of a client.
  return { ...Object.fromEntries(Object.entries(METHODS).map(forward)), servers: () => line.servers, close } as Client;
}

/** Gives the servers that all of this user's daemons hold, or held until now. */
export async function askDaemons(type: 'status' | 'stop'): Promise<(ServerStatus & { daemonPid: number })[]> {
  const answers = allSockets().map(async (path) => {
    const socket = await reach(path);
    const servers = socket && (await new Line(socket).ask({ type }).catch(() => undefined));
    return ((servers ?? []) as (ServerStatus & { daemonPid: number })[]).map(unpackError);
  });
  return (await Promise.all(answers)).flat();
}
