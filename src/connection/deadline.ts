import { onAbort } from '../abort.js';

export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** One server's time, which stands still while a person answers it. */
export class Clock {
  #pauses = 0;
  #pausedAt = 0;
  #skippedMs = 0;

  now(): number {
    return (this.#pauses > 0 ? this.#pausedAt : performance.now()) - this.#skippedMs;
  }

  async whilePaused<T>(work: () => T | Promise<T>): Promise<T> {
    if (this.#pauses++ === 0) this.#pausedAt = performance.now();
    try {
      return await work();
    } finally {
      if (--this.#pauses === 0) this.#skippedMs += performance.now() - this.#pausedAt;
    }
  }
}

export interface TimeLimits {
  silenceMs: number;
  totalMs: number;
  /** The reason to abort with. */
  expired(limit: 'silence' | 'total'): Error;
}

/** Ends one piece of work at a time limit or an abort. Has what the SDK uses of an AbortSignal, at a fraction of the cost. */
export class Deadline {
  aborted = false;
  reason: unknown;
  readonly #clock: Clock;
  readonly #limits: TimeLimits;
  readonly #startedAt: number;
  readonly #stopListening?: () => void;
  #heardAt: number;
  #listeners: (() => void)[] = [];
  #timer?: NodeJS.Timeout;

  constructor(clock: Clock, limits: TimeLimits, signal?: AbortSignal) {
    this.#clock = clock;
    this.#limits = limits;
    this.#startedAt = this.#heardAt = clock.now();
    this.#arm(Math.min(limits.silenceMs, limits.totalMs));
    if (signal) this.#stopListening = onAbort(signal, () => this.abort(signal.reason));
    if (signal?.aborted) this.abort(signal.reason);
  }

  get signal(): AbortSignal {
    return this as unknown as AbortSignal;
  }

  addEventListener(_type: 'abort', listener: () => void): void {
    this.#listeners.push(listener);
  }

  removeEventListener(_type: 'abort', listener: () => void): void {
    this.#listeners = this.#listeners.filter((other) => other !== listener);
  }

  /** The server has shown that it is still working. */
  touch(): void {
    this.#heardAt = this.#clock.now();
  }

  abort(reason: unknown): void {
    if (this.aborted) return;
    this.aborted = true;
    this.reason = reason;
    this.end();
    for (const listener of this.#listeners.splice(0)) listener();
  }

  end(): void {
    clearTimeout(this.#timer);
    this.#stopListening?.();
  }

  race<T>(promise: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const stop = (): void => reject(this.reason);
      if (this.aborted) stop();
      this.addEventListener('abort', stop);
      promise.then(resolve, reject).finally(() => this.removeEventListener('abort', stop));
    });
  }

  sleep(ms: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    const slept = new Promise<void>((resolve) => {
      timer = setTimeout(resolve, Math.min(ms, LONGEST_TIMER_MS));
    });
    return this.race(slept).finally(() => clearTimeout(timer));
  }

  #arm(ms: number): void {
    this.#timer = setTimeout(() => this.#check(), Math.min(ms, LONGEST_TIMER_MS));
  }

  #check(): void {
    const now = this.#clock.now();
    const silenceLeft = this.#heardAt + this.#limits.silenceMs - now;
    const left = Math.min(silenceLeft, this.#startedAt + this.#limits.totalMs - now);
    if (left > 0) this.#arm(left);
    else this.abort(this.#limits.expired(silenceLeft <= 0 ? 'silence' : 'total'));
  }
}
