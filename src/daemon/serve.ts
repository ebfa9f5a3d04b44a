import { once } from 'node:events';
import { chmodSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import type { Client, Target } from '../client/api.js';
import { clientOf } from '../client/client.js';
import { Members } from '../client/members.js';
import type { ClientOptions } from '../connection/options.js';
import { OWNER_ONLY, withLock } from '../storage/files.js';
import { reach } from './address.js';
import { type Guest, Keep } from './keep.js';
import { METHODS, openChannel, type Plan, packError, type Request, type Response } from './protocol.js';

const USUAL_IDLE_SECONDS = 600;
/** Long enough for the command that started the daemon to arrive. */
const EMPTY_MS = 2000;

type TargetOf = (plan: Plan) => Promise<Target>;

/** Resolves when the daemon should end: it holds nothing, it was told to, or another already listens. */
export async function serve(targetOf: TargetOf, onExit: (cleanup: () => unknown) => void): Promise<void> {
  const path = process.env.TOOLBAY_SOCKET ?? '';
  const sockets = new Set<Socket>();
  const listener = createServer();
  let emptyTimer: NodeJS.Timeout | undefined;
  const leaveIfEmpty = (): void => {
    clearTimeout(emptyTimer);
    emptyTimer = setTimeout(() => sockets.size === 0 && keep.isEmpty && listener.close(), EMPTY_MS);
  };
  const keep = new Keep((Number(process.env.TOOLBAY_IDLE_SECONDS) || USUAL_IDLE_SECONDS) * 1000, leaveIfEmpty);
  const stop = async (asking?: Socket): Promise<void> => {
    listener.close();
    await keep.close();
    for (const socket of sockets) if (socket !== asking) socket.destroy();
  };
  listener.on('connection', (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket) && leaveIfEmpty());
    attend(socket, keep, targetOf, () => stop(socket));
  });

  const isFirst = await withLock(path, async () => {
    if ((await reach(path))?.destroy()) return false;
    // What is there was left by a crash.
    rmSync(path, { force: true });
    await once(listener.listen(path), 'listening');
    chmodSync(path, OWNER_ONLY);
    return true;
  });
  if (!isFirst) return;
  onExit(stop);
  process.send?.('listening', () => {});
  leaveIfEmpty();
  await once(listener, 'close');
}

/** Serves one command, with a client of its own that borrows the kept servers. */
function attend(socket: Socket, keep: Keep, targetOf: TargetOf, stop: () => Promise<void>): void {
  const running = new Map<number, AbortController>();
  const questions = new Map<number, (answer: never) => void>();
  const guest: Guest = {};
  let client: Client | undefined;
  const servers = (): ReturnType<Client['servers']> | undefined => client?.servers().map(packError);

  async function open({
    plan,
    folder,
    traffic,
    listWaitMs,
    canElicit,
  }: Extract<Request, { type: 'open' }>): Promise<void> {
    const options: ClientOptions = Object.assign(guest, {
      traffic,
      onEvent: (event) =>
        send({
          type: 'event',
          event: event.type === 'error' ? packError(event) : event,
          servers: event.type === 'state' ? servers() : undefined,
        }),
      onElicit: canElicit
        ? (request, { server }) =>
            new Promise((resolve) => {
              const id = questions.size;
              questions.set(id, resolve);
              send({ type: 'elicit', id, server, request: request as never });
            })
        : undefined,
    } satisfies Guest);
    const members = new Members(await targetOf(plan), { ...options, listWaitMs }, (settings) => {
      const { name, target } = settings;
      const slot = JSON.stringify([name, plan.origins[name]?.file ?? target, folder]);
      return 'keepAlive' in settings && settings.keepAlive ? keep.lend(settings, slot, guest) : undefined;
    });
    client = clientOf(members);
    await keep.ended();
  }

  function call({ id, method, args }: Extract<Request, { type: 'call' }>): Promise<unknown> {
    const controller = new AbortController();
    running.set(id, controller);
    const onProgress = (progress: never): void => send({ type: 'progress', id, progress });
    args[METHODS[method]] = { ...(args[METHODS[method]] as object), signal: controller.signal, onProgress };
    const run = client?.[method] as (...args: unknown[]) => Promise<unknown>;
    return run(...args.map((arg) => arg ?? undefined)).finally(() => running.delete(id));
  }

  async function leave(): Promise<void> {
    for (const controller of running.values()) controller.abort();
    for (const answer of questions.values()) answer({ action: 'cancel' } as never);
    keep.leave(guest);
    await client?.close();
  }

  async function handle(request: Request): Promise<unknown> {
    if (request.type === 'open') return open(request);
    if (request.type === 'call') return call(request);
    if (request.type === 'close') return leave();
    const held = keep.statuses().map((status) => ({ ...packError(status), daemonPid: process.pid }));
    if (request.type === 'stop') await stop();
    return held;
  }

  const send = openChannel<Response, Request>(socket, (request) => {
    const { id } = request;
    if (request.type === 'abort') running.get(id)?.abort();
    else if (request.type === 'answer') questions.get(id)?.(request.answer as never);
    else {
      handle(request).then(
        (value) => send({ type: 'done', id, value, servers: servers() }),
        (error: unknown) => send(packError({ type: 'done', id, error, servers: servers() })),
      );
    }
  });
  socket.on('close', leave);
}
