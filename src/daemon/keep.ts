import type { ClientOptions } from '../connection/options.js';
import { Server } from '../connection/server.js';
import type { Settings } from '../connection/settings.js';
import type { ServerStatus } from '../connection/status.js';

/** A command that is using a kept server. */
export type Guest = Pick<ClientOptions, 'onEvent' | 'onElicit' | 'traffic'>;

interface Kept {
  server: Server;
  /** Stands for "this entry of this file", whatever the entry now says. */
  slot: string;
  guests: Set<Guest>;
  idleTimer?: NodeJS.Timeout;
}

/** The servers that outlive commands. */
export class Keep {
  readonly #kept = new Map<string, Kept>();
  readonly #ending = new Set<Promise<void>>();

  constructor(
    readonly idleMs: number,
    readonly onRelease: () => void,
  ) {}

  get isEmpty(): boolean {
    return this.#kept.size === 0;
  }

  lend(settings: Settings, slot: string, guest: Guest): Server {
    const key = JSON.stringify(settings);
    const kept = this.#kept.get(key) ?? this.#start(settings, slot, Boolean(guest.onElicit));
    // The entry has changed, and its old server may hold a port or a lock that the new one needs.
    for (const [otherKey, other] of this.#kept)
      if (other !== kept && other.slot === slot && other.guests.size === 0) void this.#end(otherKey);
    this.#kept.set(key, kept);
    clearTimeout(kept.idleTimer);
    kept.guests.add(guest);
    // Each command sees the lists as they are now, and hears what is wrong with them.
    kept.server.forgetLists();
    kept.server.reporter.forgetWarnings();
    return kept.server;
  }

  leave(guest: Guest): void {
    for (const [key, kept] of this.#kept) {
      if (!kept.guests.delete(guest) || kept.guests.size > 0) continue;
      // One that is not running holds nothing, and the next command should start it as if for the first time.
      if (kept.server.connection.state === 'ready') kept.idleTimer = setTimeout(() => this.#end(key), this.idleMs);
      else void this.#end(key);
    }
  }

  statuses(): ServerStatus[] {
    return [...this.#kept.values()].map(({ server }) => server.connection.status());
  }

  async close(): Promise<void> {
    await Promise.all([...[...this.#kept.keys()].map((key) => this.#end(key)), this.ended()]);
  }

  /** Resolves once the servers that were let go have ended. */
  ended(): Promise<unknown> {
    return Promise.all(this.#ending);
  }

  #start(settings: Settings, slot: string, canElicit: boolean): Kept {
    const guests = new Set<Guest>();
    const server = new Server(settings, {
      traffic: true,
      onEvent(event) {
        for (const guest of guests) if (event.type !== 'traffic' || guest.traffic) guest.onEvent?.(event);
      },
      onElicit: canElicit
        ? (...asked) => [...guests].findLast(({ onElicit }) => onElicit)?.onElicit?.(...asked) ?? { action: 'decline' }
        : undefined,
    });
    return { server, slot, guests };
  }

  async #end(key: string): Promise<void> {
    const kept = this.#kept.get(key);
    if (!kept) return;
    this.#kept.delete(key);
    clearTimeout(kept.idleTimer);
    const ending = kept.server.close(kept.server.reporter.error('CLOSED', 'is no longer kept alive.'));
    this.#ending.add(ending);
    await ending;
    this.#ending.delete(ending);
    this.onRelease();
  }
}
