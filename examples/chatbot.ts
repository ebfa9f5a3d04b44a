// A streaming chatbot for a server at an HTTP URL. It keeps the history, and asks before a tool that may write.
import { createInterface } from 'node:readline';
import { createClient } from 'toolbay';
import { type ApprovalRequest, createAgent, defaultModel, type Message } from 'toolbay/agent';

const url = process.argv[2];
if (!url) throw new Error("Give the server's URL, such as http://127.0.0.1:8083/mcp.");
const model = process.env.TOOLBAY_MODEL ?? defaultModel();
if (!model) throw new Error('Set a key such as ANTHROPIC_API_KEY, or name a model in TOOLBAY_MODEL.');

const terminal = createInterface({ input: process.stdin, terminal: false });
const lines = terminal[Symbol.asyncIterator]();

/** Drops control characters, with which a model or a server could redraw the terminal. */
function show(text: string): void {
  process.stdout.write(text.replace(/[^\P{Cc}\n\t]/gu, ''));
}

async function ask(prompt: string): Promise<string | undefined> {
  show(prompt);
  return (await lines.next()).value?.trim();
}

async function approve({ tool, arguments: args }: ApprovalRequest): Promise<boolean> {
  if (tool.annotations?.readOnlyHint) return true;
  return (await ask(`\nRun ${tool.name} ${JSON.stringify(args)}? [y/N] `)) === 'y';
}

await using client = createClient(url);
const agent = createAgent({ client, model, approve, system: 'Answer briefly.' });
let messages: Message[] = [];

while (true) {
  const question = await ask('> ');
  if (question === undefined || question === 'quit') break;
  if (question === '') continue;
  for await (const event of agent.stream(question, { messages })) {
    if (event.type === 'text') show(event.text);
    if (event.type === 'tool-start') show(`[${event.call.name}]\n`);
    if (event.type === 'retry') show(`\n[Starting over: ${event.message}]\n`);
    if (event.type === 'done') messages = event.messages;
  }
  show('\n');
}
terminal.close();
