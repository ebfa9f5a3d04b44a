// A client whose servers live in the daemon. It loads no SDK, which is most of what makes a warm command quick.
import { statSync } from 'node:fs';
import type { Socket } from 'node:net';
import { resolve } from 'node:path';
import { onAbort } from '../abort.js';
import type { Client } from '../client/api.js';
import type { ClientOptions, RequestOptions } from '../connection/options.js';
import type { ServerStatus } from '../connection/status.js';
import { ToolbayError } from '../errors.js';
import { childEnv } from '../transport/child-env.js';
import { allSockets, reach, socketFor } from './address.js';
import { METHODS, type Method, openChannel, type Plan, type Request, type Response, unpackError } from './protocol.js';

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

type Unnumbered<Message> = Message extends unknown ? Omit<Message, 'id'> : never;

class Line {
  servers: ServerStatus[] = [];
  readonly #send: (request: Request) => void;
  readonly #waiting = new Map<
    number,
    { settle(response: { value?: unknown; error?: unknown }): void; options?: RequestOptions; isCall: boolean }
  >();
  #nextId = 0;

  constructor(
    readonly socket: Socket,
    readonly options: ClientOptions = {},
  ) {
    this.#send = openChannel<Request, Response>(socket, (response) => this.#receive(response));
    socket.on('close', () => {
      for (const { settle, isCall } of this.#waiting.values()) settle({ error: ended(isCall) });
    });
  }

  ask(request: Unnumbered<Request>, options?: RequestOptions): Promise<unknown> {
    const id = this.#nextId++;
    const { signal } = options ?? {};
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      if (this.socket.destroyed) throw ended(false);
      const stopListening =
        signal &&
        onAbort(signal, () => {
          this.#send({ type: 'abort', id });
          settle({ error: signal.reason });
        });
      const settle = ({ value, error }: { value?: unknown; error?: unknown }): void => {
        stopListening?.();
        this.#waiting.delete(id);
        if (error === undefined) resolve(value);
        else reject(error);
      };
      this.#waiting.set(id, { settle, options, isCall: request.type === 'call' && request.method === 'callTool' });
      this.#send({ ...request, id } as Request);
    });
  }

  #receive(response: Response): void {
    if ('servers' in response && response.servers) this.servers = response.servers.map(unpackError);
    if (response.type === 'done') this.#waiting.get(response.id)?.settle(unpackError(response));
    else if (response.type === 'progress') this.#waiting.get(response.id)?.options?.onProgress?.(response.progress);
    else if (response.type === 'event') this.options.onEvent?.(unpackError(response.event));
    else {
      const { id, server, request } = response;
      const asked = Promise.resolve(this.options.onElicit?.(request, { server, signal: new AbortController().signal }));
      void asked.catch(() => ({ action: 'cancel' })).then((answer) => this.#send({ type: 'answer', id, answer }));
    }
  }
}

function ended(isCall: boolean): ToolbayError {
  const advice = isCall
    ? 'The call may or may not have taken effect: check before you repeat it.'
    : 'Run the command again.';
  return new ToolbayError(isCall ? 'OUTCOME_UNKNOWN' : 'CONNECT', `The keep-alive process has ended. ${advice}`);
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
