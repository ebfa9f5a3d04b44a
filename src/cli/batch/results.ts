// The output file, and beside it a journal of the items that have begun to write.
import { appendFileSync, closeSync, existsSync, fsyncSync, openSync, renameSync, rmSync, statSync } from 'node:fs';
import { isObject, parseJson } from '../../json.js';
import { hideCredentials } from '../credentials.js';
import { usageError } from '../failure.js';
import { safeJson } from '../terminal-text.js';
import type { Id, Item } from './items.js';
import { numberedLines } from './lines.js';

const START = '{"version":1,';

interface Line {
  version: number;
  id: Id;
  promptHash: string;
  error?: object;
  /** A failed item that may have changed something, and so is not run again. */
  wrote?: true;
}

export class Results {
  /** The items that need no further run. */
  readonly settled = new Map<Id, { promptHash: string; failed: boolean }>();
  /** The items that an earlier run was cut off in, after a write began. */
  readonly interrupted = new Set<Id>();
  readonly #path: string;
  readonly #journalPath: string;
  #file = -1;
  #journal?: number;

  constructor(path: string) {
    this.#path = path;
    this.#journalPath = `${path}.journal`;
  }

  /** Changes nothing. */
  async read(): Promise<void> {
    const written = new Set<Id>();
    for await (const [line] of this.#lines()) {
      written.add(line.id);
      if (!line.error || line.wrote)
        this.settled.set(line.id, { promptHash: line.promptHash, failed: Boolean(line.error) });
    }
    if (!existsSync(this.#journalPath)) return;
    for await (const [text] of numberedLines(this.#journalPath, { fatal: false })) {
      const id = parseJson(text) as Id | undefined;
      if (id !== undefined && !written.has(id)) this.interrupted.add(id);
    }
  }

  /** Leaves out a torn last line, and the failures that will be tried again, so that each item has one line. */
  async open(): Promise<void> {
    const next = `${this.#path}.next`;
    rmSync(next, { force: true });
    this.#file = openSync(next, 'a', statSync(this.#path, { throwIfNoEntry: false })?.mode);
    for await (const [line, text] of this.#lines())
      if (!line.error || line.wrote) appendFileSync(this.#file, `${text}\n`);
    fsyncSync(this.#file);
    renameSync(next, this.#path);
  }

  /** Returns only once the note is on the disk. */
  noteWrite(id: Id): void {
    this.#journal ??= openSync(this.#journalPath, 'a');
    appendFileSync(this.#journal, `\n${JSON.stringify(id)}\n`);
    fsyncSync(this.#journal);
  }

  add({ id, promptHash }: Item, outcome: object): void {
    const rest = safeJson(outcome, 0, hideCredentials).slice(1);
    appendFileSync(this.#file, `${safeJson({ version: 1, id, promptHash }, 0).slice(0, -1)},${rest}\n`);
    this.interrupted.delete(id);
  }

  /** Every item has its line, so the journal has no more to tell. */
  finish(): void {
    fsyncSync(this.#file);
    for (const file of [this.#file, this.#journal]) if (file !== undefined) closeSync(file);
    if (this.interrupted.size === 0) rmSync(this.#journalPath, { force: true });
  }

  async *#lines(): AsyncGenerator<[Line, string]> {
    if (!existsSync(this.#path)) return;
    let torn: number | undefined;
    const refuse = (number: number): never => {
      throw usageError(
        `${this.#path}:${number} is not a line of this Toolbay's batch output, and would be lost. Choose another --output.`,
      );
    };
    for await (const [text, number] of numberedLines(this.#path, { longest: Infinity, fatal: false })) {
      if (!text.trim()) continue;
      if (torn) refuse(torn);
      const line = parseJson(text);
      if (isObject(line) && line.version === 1 && 'promptHash' in line) yield [line as unknown as Line, text];
      else if (line === undefined && START.startsWith(text.slice(0, START.length))) torn = number;
      else refuse(number);
    }
  }
}
