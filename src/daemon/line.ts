import type { Socket } from 'node:net';
import { onAbort } from '../abort.js';
import type { ClientOptions, RequestOptions } from '../connection/options.js';
import type { ServerStatus } from '../connection/status.js';
import { ToolbayError } from '../errors.js';
import { openChannel, type Request, type Response, unpackError } from './protocol.js';

type Unnumbered<Message> = Message extends unknown ? Omit<Message, 'id'> : never;

/** A command's end of the socket: sends requests, and matches what comes back to them. */
export class Line {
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
