import { createInterface } from 'node:readline';

/** Where a chat's lines come from. */
export interface Lines {
  /** The next line, or `undefined` at the end. */
  next(): Promise<string | undefined>;
  /** Has `write` print without garbling a line that is being typed. */
  above(write: () => void): void;
  close(): void;
}

export function pipedLines(): Lines {
  const reader = createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY });
  const lines = reader[Symbol.asyncIterator]();
  return {
    next: async () => (await lines.next()).value,
    above: (write) => write(),
    close: () => reader.close(),
  };
}
