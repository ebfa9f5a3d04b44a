import type { Client, ClientEvent } from '../../index.js';
import type { LoginRequest } from '../../oauth/index.js';
import { approvals } from '../agent/approvals.js';
import { forms } from '../agent/forms.js';
import { withModel } from '../agent/setup.js';
import { Conversation } from '../chat/conversation.js';
import { pipedLines } from '../chat/lines.js';
import { chatLoop } from '../chat/loop.js';
import { SavedConversation, savedConversations } from '../chat/saved.js';
import { complete, type Names } from '../chat/slash-commands.js';
import type { Terminal } from '../chat/terminal.js';
import { EXIT, type ExitCode, usageError } from '../failure.js';
import type { Flags } from '../flags.js';
import { takeInterrupts } from '../lifetime.js';
import { guideLogin } from '../logins.js';
import { print, printNote } from '../output.js';
import { confirm, terminalIfAny } from '../person.js';
import { displayName } from '../render-tools.js';
import { TroubleReport } from '../server-events.js';
import { type OpenOptions, openServers, type Servers } from '../servers.js';
import { readSetup } from '../setup.js';
import { safeLine } from '../terminal-text.js';

const LISTED = 30;

type Open = (
  options?: OpenOptions,
) => Promise<Pick<ConstructorParameters<typeof Conversation>[0], 'servers' | 'reopen' | 'flags' | 'saved'>>;

export async function run(specs: string[], given: Flags): Promise<ExitCode> {
  if (given.resume === true) return listSaved();
  const saved = await chooseSaved(given);
  const setup = await readSetup(given, specs);
  const flags = await withModel(given, setup);
  const open: Open = async (options) => ({
    servers: await openServers(flags, { ...options, setup }),
    reopen: async (): Promise<Servers> => openServers(flags, { ...options, setup: await readSetup(given, specs) }),
    flags,
    saved,
  });
  const terminal = await terminalIfAny();
  return terminal ? chatWithPerson(open, terminal) : chatWithPipe(open);
}

async function chatWithPipe(open: Open): Promise<ExitCode> {
  const parts = await open();
  const lines = pipedLines();
  const chat = new Conversation({ ...parts, approve: approvals(parts.flags), lines });
  await chat.servers.client.listTools();
  chat.servers.reportFailures();
  return chatLoop(chat, lines, { interactive: false, afterLine: () => chat.servers.reportFailures() });
}

async function chatWithPerson(open: Open, terminal: Terminal): Promise<ExitCode> {
  const troubles = new TroubleReport();
  const onEvent = (event: ClientEvent): void => {
    if (event.type === 'error' || event.type === 'warning') terminal.above(() => troubles.add(event));
  };
  const onLogin = (request: LoginRequest): Promise<string | undefined> =>
    terminal.exclusively(async () => {
      if (await confirm(terminal, `The server ${safeLine(request.server)} needs a login. Log in now?`, request.signal))
        return guideLogin(request, terminal);
      throw new Error('you chose not to. /reload asks again.');
    });
  const parts = await open({ onEvent, onLogin, onElicit: forms(terminal) });
  const chat = new Conversation({ ...parts, approve: approvals(parts.flags, terminal), lines: terminal });
  const questions = chat.saved.messages.flatMap((message) =>
    message.role === 'user' && typeof message.content === 'string' ? message.content : [],
  );
  terminal.history = questions.filter((question) => !question.includes('\n')).reverse();
  printNote(
    `${chat.flags.model ? `Model: ${chat.flags.model}` : 'No model is set up; /model says how'}. /help lists the commands.`,
  );
  takeInterrupts(() => terminal.above(() => printNote('To leave, type quit or press Ctrl-D.')));

  let names: Names = { tools: [], prompts: [], resources: [] };
  terminal.completer = (line: string) => complete(line, names);
  const learnNames = async (): Promise<void> => {
    names = await namesOf(chat.servers.client).catch(() => names);
  };
  // The prompt does not wait for the servers. If none of them can be reached, the chat ends.
  const unreachable = new AbortController();
  chat.servers.client.listTools().then(
    async (tools) => {
      await learnNames();
      terminal.above(() => {
        troubles.flush();
        printNote(`${tools.length === 1 ? '1 tool is' : `${tools.length} tools are`} ready; /tools lists them.`);
      });
    },
    (error) => {
      unreachable.abort(error);
      terminal.close();
    },
  );
  const { signal } = unreachable;
  const afterLine = (): void => {
    troubles.flush();
    void learnNames();
  };
  const code = await chatLoop(chat, terminal, { interactive: true, signal, afterLine });
  signal.throwIfAborted();
  if (chat.saved.id) printNote(`To go on later, add: --resume ${chat.saved.id}`);
  return code;
}

/** Asks only the servers that are up, so that completion never starts one or waits for one. */
async function namesOf(client: Client): Promise<Names> {
  const ready = client.servers().filter(({ state }) => state === 'ready');
  const all = async <Item>(list: (options: { server: string }) => Promise<Item[]>): Promise<Item[]> =>
    (await Promise.all(ready.map(({ name }) => list({ server: name }).catch(() => [])))).flat();
  const [tools, prompts, resources] = await Promise.all([
    all(client.listTools),
    all(client.listPrompts),
    all(client.listResources),
  ]);
  return {
    tools: tools.map((tool) => safeLine(displayName(tool))),
    prompts: prompts.map((prompt) => safeLine(displayName(prompt))),
    resources: resources.map(({ server, uri }) => safeLine(`@${server}:${uri}`)),
  };
}

async function chooseSaved(flags: Flags): Promise<SavedConversation> {
  let id = typeof flags.resume === 'string' ? flags.resume : undefined;
  if (flags.continue && !id) {
    for await (const saved of savedConversations()) {
      if (saved.folder !== process.cwd()) continue;
      id = saved.id;
      break;
    }
    if (!id) throw usageError('No conversation was saved in this folder. "toolbay chat --resume" lists the others.');
  }
  if (!id) return new SavedConversation();
  const saved = await SavedConversation.open(id);
  printNote(
    `Going on with ${saved.id}, after ${saved.messages.filter(({ role }) => role === 'user').length} of your messages.`,
  );
  return saved;
}

async function listSaved(): Promise<ExitCode> {
  let count = 0;
  for await (const { id, changed, title } of savedConversations()) {
    print(`${id}  ${changed.toLocaleString('sv').slice(0, 16)}  ${safeLine(title, 70)}`);
    if (++count === LISTED) break;
  }
  printNote(count > 0 ? 'Pick one with: toolbay chat --resume ID' : 'No conversation is saved.');
  return EXIT.done;
}
