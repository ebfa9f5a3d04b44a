import { constants } from 'node:os';
import { EXIT } from './failure.js';

type Cleanup = () => unknown;

const cleanups = new Set<Cleanup>();
const ending = new AbortController();
let onInterrupt: (() => void) | undefined;
let exiting: Promise<never> | undefined;

/** Aborts when the process begins to end. Pass it to requests, so that their servers hear of the cancellation. */
export const exitSignal: AbortSignal = ending.signal;

export function isExiting(): boolean {
  return exitSignal.aborted;
}

/** Has `cleanup` awaited before the process ends, whatever ends it. Returns the means to withdraw it. */
export function onExit(cleanup: Cleanup): () => void {
  cleanups.add(cleanup);
  return () => cleanups.delete(cleanup);
}

/** Gives SIGINT to `handler` instead of ending the process, until the returned function is called. */
export function takeInterrupts(handler: () => void): () => void {
  const earlier = onInterrupt;
  onInterrupt = handler;
  return () => {
    onInterrupt = earlier;
  };
}

/** Cleans up, lets the output drain and ends the process. The first code given stands. */
export function exit(code: number, { drain = true } = {}): Promise<never> {
  exiting ??= Promise.resolve().then(async () => {
    await Promise.allSettled([...cleanups].map(async (cleanup) => cleanup()));
    if (drain) await Promise.all([process.stdout, process.stderr].map(drained));
    return process.exit(code);
  });
  ending.abort();
  return exiting;
}

function drained(stream: NodeJS.WriteStream): Promise<unknown> | undefined {
  return stream.writableLength > 0 ? new Promise((resolve) => stream.write('', resolve)) : undefined;
}

/** Routes every way in which the process can end through `exit`, so that no server outlives it. */
export function watchProcess(fail: (error: unknown) => void): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => {
      const code = 128 + constants.signals[signal];
      // The user will wait no longer. The library kills its remaining children as the process exits.
      if (isExiting()) process.exit(code);
      else if (signal === 'SIGINT' && onInterrupt) onInterrupt();
      else void exit(code, { drain: false });
    });
  }
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` has seen enough, which is no failure.
    if (error.code === 'EPIPE') void exit(EXIT.done);
    else fail(new Error(`Could not write the output: ${error.message}`));
  });
  // With stderr gone there is nowhere left to complain.
  process.stderr.on('error', () => {});
  process.on('uncaughtException', fail);
}
