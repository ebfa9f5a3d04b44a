import type { AgentEvent } from '../../agent/index.js';
import { activityView, showTrouble } from '../agent/activity.js';
import { approvals } from '../agent/approvals.js';
import { answerQuestion, reportAsJson } from '../agent/report.js';
import { agentFor, requireModel } from '../agent/setup.js';
import { hasTerminal, Terminal } from '../chat/terminal.js';
import { usageError } from '../failure.js';
import type { Flags } from '../flags.js';
import { readText } from '../input.js';
import { exitSignal } from '../lifetime.js';
import { print, printJson, printNote } from '../output.js';
import { openServers } from '../servers.js';
import { safeText } from '../terminal-text.js';

const SILENT_INPUT_MS = 3000;

export async function run(words: string[], flags: Flags): Promise<void> {
  requireModel(flags);
  const question = [words.join(' '), await pipedText()].filter((part) => part.trim()).join('\n\n');
  if (!question) throw usageError('There is no question. Give one, as in: toolbay ask "What time is it?"');

  const { client } = await openServers(flags);
  const terminal = hasTerminal() ? new Terminal() : undefined;
  const agent = agentFor(client, flags, approvals(flags, terminal));
  const show = process.stderr.isTTY || flags.verbose ? activityView(flags) : showTrouble;
  const onEvent = terminal ? (event: AgentEvent) => terminal.above(() => show(event)) : show;
  const report = await answerQuestion(agent, question, { signal: exitSignal, onEvent });

  if (flags.json) printJson(reportAsJson(report));
  else print(safeText(report.answer));
  if (report.error) throw report.error;
}

async function pipedText(): Promise<string> {
  if (process.stdin.isTTY) return '';
  // A program that starts Toolbay can leave its stdin open by accident, which looks like a hang.
  const hint = 'Waiting for the piped input to end. If there is none, close stdin or add < /dev/null.';
  const timer = setTimeout(printNote, SILENT_INPUT_MS, hint);
  return readText('-').finally(() => clearTimeout(timer));
}
