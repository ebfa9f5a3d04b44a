import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { statSync } from 'node:fs';
import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import { TransportFault, tooLarge } from './fault.js';
import { LineReader } from './line-reader.js';
import { answeredId, checkOutgoing, failedAnswer, readMessages } from './messages.js';
import { endTree, spawnTree } from './process-tree.js';
import { ServerOutput } from './server-output.js';
import type { Wire, WireOptions } from './wire.js';

const SKIP_LIMIT_MS = 2000;
// A process's exit and the ends of its pipes are noticed in any order, and a grandchild can hold a pipe open.
const SETTLE_MS = 200;

export interface Launch {
  command: string;
  args: readonly string[];
  env: Record<string, string>;
  cwd?: string;
}

/** A server as a child process. It starts at once, and loads no SDK, so the server starts while the SDK loads. */
export class StdioWire implements Wire {
  #onEnded?: () => void;
  readonly kind = 'stdio';
  readonly listening = true;
  fault?: TransportFault;
  readonly output: ServerOutput;
  onmessage?: Wire['onmessage'];
  onclose?: () => void;
  /** Resolves when the wire closes. */
  readonly ended = new Promise<void>((resolve) => {
    this.#onEnded = resolve;
  });

  readonly #child: ChildProcessWithoutNullStreams;
  readonly #options: WireOptions;
  #unwritten = '';
  #writing?: Promise<void>;
  #closing?: Promise<void>;
  #settleTimer?: NodeJS.Timeout;
  #skipTimer?: NodeJS.Timeout;

  constructor(launch: Launch, options: WireOptions) {
    this.output = new ServerOutput(options.onOutput);
    this.#options = { ...options, onOutput: (text) => this.output.addLines(text) };
    try {
      this.#child = spawnTree(launch.command, launch.args, launch.env, launch.cwd);
    } catch (error) {
      throw launchFault(error as NodeJS.ErrnoException, launch);
    }
    const child = this.#child;
    child.on('error', (error) => this.#fail(launchFault(error, launch)));
    if (child.pid === undefined) return;

    const reader = this.#createReader();
    const ended = (): void => {
      reader.end();
      this.#fail(this.#exitFault());
    };
    const ending = (): void => {
      if (!this.#closing) this.#settleTimer ??= setTimeout(ended, SETTLE_MS);
    };
    child.on('exit', ending).on('close', ended);
    child.stdin.on('error', ending);
    child.stdout.on('data', (chunk: Buffer) => reader.push(chunk));
    child.stdout.on('end', ending).on('error', ending);
    child.stderr.setEncoding('utf8').on('data', (text: string) => this.output.addChunk(text));
    child.stderr.on('close', () => this.output.flush()).on('error', ending);
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  /** The SDK tells stdio from HTTP by `pid` and `stderr`. */
  get stderr(): NodeJS.ReadableStream {
    return this.#child.stderr;
  }

  async start(): Promise<void> {
    if (this.fault) throw this.fault;
  }

  send(message: JSONRPCMessage): Promise<void> {
    try {
      const text = JSON.stringify(message);
      checkOutgoing(text, this.#options);
      this.#unwritten += `${text}\n`;
    } catch (error) {
      return Promise.reject(error);
    }
    // The messages of one tick share one write.
    this.#writing ??= new Promise((resolve, reject) => {
      process.nextTick(() => (this.#write() ? resolve() : reject(this.#unsentFault())));
    });
    return this.#writing;
  }

  close(): Promise<void> {
    if (this.#closing) return this.#closing;
    // A last cancellation may still be waiting.
    this.#write();
    this.#closing = endTree(this.#child).then(() => {
      for (const pipe of this.#child.stdio ?? []) pipe?.destroy();
    });
    clearTimeout(this.#settleTimer);
    clearTimeout(this.#skipTimer);
    this.onclose?.();
    this.#onEnded?.();
    return this.#closing;
  }

  /** False if no byte left. A write to a dead process fails at once, before its exit is noticed. */
  #write(): boolean {
    const text = this.#unwritten;
    [this.#unwritten, this.#writing] = ['', undefined];
    if (!text) return true;
    const { stdin } = this.#child;
    if (this.#closing || !stdin?.writable) return false;
    stdin.write(text);
    return !stdin.errored;
  }

  #unsentFault(): TransportFault {
    return new TransportFault('unsent', (this.fault ?? this.#exitFault()).message);
  }

  #createReader(): LineReader {
    const limit = this.#options.maxMessageBytes;
    const failRequest = (head: string, tail: string): boolean => {
      const id = answeredId(head, tail);
      if (id !== undefined) this.onmessage?.(failedAnswer(id, tooLarge('sent', limit)));
      return id !== undefined;
    };
    return new LineReader(limit, {
      line: (text) => {
        for (const message of readMessages(text, this.#options)) this.onmessage?.(message);
      },
      overflow: (head) => {
        failRequest(head, '');
        if (!this.#closing) this.#skipTimer = setTimeout(() => this.#fail(tooLarge('sent', limit)), SKIP_LIMIT_MS);
      },
      skipped: (head, tail) => {
        clearTimeout(this.#skipTimer);
        if (!failRequest(head, tail)) this.#fail(tooLarge('sent', limit));
      },
    });
  }

  #exitFault(): TransportFault {
    const { exitCode, signalCode } = this.#child;
    const exit = exitCode === null ? 'closed its pipes' : `exited with code ${exitCode}`;
    const output = this.output.last;
    const how = signalCode ? `was ended by ${signalCode}` : exit;
    return new TransportFault('lost', output ? `${how}. Its last output:\n${output}` : `${how}, with no output.`);
  }

  #fail(fault: TransportFault): void {
    if (this.#closing) return;
    this.fault = fault;
    void this.close();
  }
}

function launchFault(error: NodeJS.ErrnoException, { command, cwd, env }: Launch): TransportFault {
  const fault = (why: string): TransportFault =>
    new TransportFault('refused', `could not start: ${why}`, { cause: error });
  if (cwd !== undefined && (error.code === 'ENOTDIR' || !statSync(cwd, { throwIfNoEntry: false })?.isDirectory())) {
    return fault(`its working folder ${cwd} does not exist. Correct "cwd".`);
  }
  if (error.code === 'EACCES') return fault(`"${command}" is not executable. Check its permissions.`);
  if (error.code !== 'ENOENT') return fault(`${error.message}. Check its "command" and "args".`);
  const hint = command.includes(' ')
    ? 'Put arguments in "args", not in "command".'
    : 'Install it, or give its full path.';
  const searched = /[\\/]/.test(command) ? '' : ` The PATH searched was ${env.PATH ?? 'empty'}`;
  return fault(`the command "${command}" was not found. ${hint}${searched}`);
}
