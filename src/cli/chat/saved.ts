// A conversation on disk: JSON Lines, a header and then one record a line, only ever appended to.
import { randomUUID } from 'node:crypto';
import { appendFileSync, createReadStream, existsSync, readdirSync, statSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { AgentEvent, Message, ToolCallPart, UserMessage } from '../../agent/index.js';
import type { ToolResult } from '../../index.js';
import { isObject, parseJson } from '../../json.js';
import { HIDDEN } from '../../secrets.js';
import { makePrivateFolder, OWNER_ONLY } from '../../storage/files.js';
import { folderOf } from '../../storage/folders.js';
import { hideCredentials } from '../credentials.js';
import { usageError } from '../failure.js';

interface Header {
  version: number;
  folder: string;
  title: string;
}

/** `messages` ends a step. The others tell of a step under way, and count only if it never ended. */
interface Entry {
  messages?: Message[];
  question?: UserMessage['content'];
  started?: ToolCallPart;
  finished?: { callId: string; name: string; result: ToolResult };
}

const FOLDER = 'conversations';
const pathOf = (id: string): string => folderOf('data', FOLDER, `${id}.jsonl`);

export class SavedConversation {
  id = '';
  messages: Message[] = [];
  #title = '';
  /** The file's length, unless someone else has written to it. */
  #bytes = -1;

  static async open(id: string): Promise<SavedConversation> {
    const header = /^[\w-]+$/.test(id) && existsSync(pathOf(id)) ? await headerOf(id) : undefined;
    if (!header) throw usageError(`There is no conversation "${id}". "toolbay chat --resume" lists them.`);
    if (header.version !== 1) throw usageError(`The conversation "${id}" was saved by a newer Toolbay. Upgrade.`);
    const saved = Object.assign(new SavedConversation(), { id });
    const bytes = statSync(pathOf(id)).size;
    let unfinished: Entry[] = [];
    let [isWhole, hasHidden] = [true, false];
    for await (const line of createInterface({ input: createReadStream(pathOf(id)), crlfDelay: Infinity })) {
      const entry = parseJson(line) as Entry | undefined;
      hasHidden ||= line.includes(HIDDEN);
      // A kill can tear the last line.
      isWhole &&= isObject(entry);
      if (entry?.messages) unfinished = [];
      else if (entry) unfinished.push(entry);
      for (const message of entry?.messages ?? []) saved.messages.push(message);
    }
    [saved.#title, saved.#bytes] = [header.title, isWhole ? bytes : -1];
    const setup = saved.messages.findLast(({ role }) => role === 'setup');
    // Reasoning was signed over the text as it was before a secret was hidden. A new setup leaves it behind.
    const recovered = [...messagesOf(unfinished), ...(hasHidden && setup ? [setup] : [])];
    if (recovered.length > 0) saved.#advance([...saved.messages, ...recovered]);
    return saved;
  }

  noteQuestion(question: UserMessage['content'], title: string): void {
    this.#title ||= title.slice(0, 200);
    this.#append({ question });
  }

  note(event: AgentEvent): void {
    if (event.type === 'tool-start') {
      const { id, name, arguments: args } = event.call;
      this.#append({ started: { type: 'tool-call', id, name, arguments: args } });
    } else if (event.type === 'tool-result') {
      this.#append({ finished: { callId: event.call.id, name: event.call.name, result: event.result } });
    } else if (event.type === 'step' || event.type === 'done') {
      // A question that the provider refuses would otherwise fail every later turn too.
      const isRefused = event.type === 'done' && event.steps === 0 && event.stopReason === 'error';
      this.#advance(isRefused ? this.messages : event.messages);
    }
  }

  #advance(messages: Message[]): void {
    const added = messages.slice(this.messages.length);
    try {
      this.#append({ messages: added });
    } finally {
      this.messages = messages;
    }
  }

  #append(entry: Entry): void {
    const entries: object[] = [entry];
    // Where the file is not as it was left, the conversation goes on in a copy, and neither spoils the other.
    if (statSync(pathOf(this.id), { throwIfNoEntry: false })?.size !== this.#bytes) {
      [this.id, this.#bytes] = [randomUUID().slice(0, 8), 0];
      makePrivateFolder(folderOf('data', FOLDER));
      entries.unshift({ version: 1, folder: process.cwd(), title: this.#title }, { messages: this.messages });
    }
    const text = entries.map((each) => `${JSON.stringify(each, hideCredentials)}\n`).join('');
    this.#bytes += Buffer.byteLength(text);
    appendFileSync(pathOf(this.id), text, { mode: OWNER_ONLY });
  }
}

/** What a step that was cut off had got done. The agent tells the model of a call that has no result. */
function messagesOf(entries: Entry[]): Message[] {
  const calls = entries.flatMap(({ started }) => started ?? []);
  const results = entries.flatMap(({ finished }) =>
    finished && calls.some(({ id }) => id === finished.callId) ? finished : [],
  );
  return [
    ...entries.flatMap(({ question }): Message[] => (question ? [{ role: 'user', content: question }] : [])),
    ...(calls.length > 0 ? [{ role: 'assistant' as const, content: calls }] : []),
    ...results.map((result) => ({ role: 'tool' as const, ...result })),
  ];
}

async function headerOf(id: string): Promise<Header | undefined> {
  const input = createReadStream(pathOf(id));
  for await (const line of createInterface({ input })) {
    input.destroy();
    return parseJson(line) as Header | undefined;
  }
  return undefined;
}

/** Newest first. */
export async function* savedConversations(): AsyncGenerator<Header & { id: string; changed: Date }> {
  const names = existsSync(folderOf('data', FOLDER)) ? readdirSync(folderOf('data', FOLDER)) : [];
  const ids = names.flatMap((name) => /^(.+)\.jsonl$/.exec(name)?.[1] ?? []);
  const dated = ids.map((id) => ({ id, changed: statSync(pathOf(id)).mtime }));
  for (const file of dated.sort((a, b) => Number(b.changed) - Number(a.changed))) {
    const header = await headerOf(file.id);
    if (header) yield { ...header, ...file };
  }
}
