import type { ClientEvent } from '../../index.js';
import { approvals } from '../agent/approvals.js';
import { Conversation } from '../chat/conversation.js';
import { pipedLines } from '../chat/lines.js';
import { chatLoop } from '../chat/loop.js';
import { complete } from '../chat/slash-commands.js';
import { hasTerminal, Terminal } from '../chat/terminal.js';
import type { ExitCode } from '../failure.js';
import type { Flags } from '../flags.js';
import { takeInterrupts } from '../lifetime.js';
import { printNote } from '../output.js';
import { displayName } from '../render-tools.js';
import { TroubleReport } from '../server-events.js';
import { openServers } from '../servers.js';

export function run(specs: string[], flags: Flags): Promise<ExitCode> {
  return hasTerminal() ? chatWithPerson(specs, flags) : chatWithPipe(specs, flags);
}

async function chatWithPipe(specs: string[], flags: Flags): Promise<ExitCode> {
  const servers = await openServers(flags, { specs });
  const lines = pipedLines();
  const chat = new Conversation(servers, flags, approvals(flags), lines);
  await servers.client.listTools();
  servers.reportFailures();
  return chatLoop(chat, lines, { interactive: false, afterLine: servers.reportFailures });
}

async function chatWithPerson(specs: string[], flags: Flags): Promise<ExitCode> {
  let toolNames: string[] = [];
  const terminal = new Terminal((line) => complete(line, toolNames));
  const troubles = new TroubleReport();
  const onEvent = (event: ClientEvent): void => {
    if (event.type === 'error' || event.type === 'warning') terminal.above(() => troubles.add(event));
  };
  const servers = await openServers(flags, { specs, onEvent });
  const chat = new Conversation(servers, flags, approvals(flags, terminal), terminal);
  printNote(
    `${chat.model ? `Model: ${chat.model}` : 'No model is set up; /model says how'}. /help lists the commands.`,
  );
  takeInterrupts(() => terminal.above(() => printNote('To leave, type quit or press Ctrl-D.')));

  // The prompt does not wait for the servers. If none of them can be reached, the chat ends.
  const unreachable = new AbortController();
  servers.client.listTools().then(
    (tools) => {
      toolNames = tools.map(displayName);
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
  const code = await chatLoop(chat, terminal, { interactive: true, signal, afterLine: () => troubles.flush() });
  signal.throwIfAborted();
  return code;
}
