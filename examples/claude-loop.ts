// Your own loop on Anthropic's SDK. Toolbay supplies the tool definitions and runs the calls.
import Anthropic from '@anthropic-ai/sdk';
import { createClient } from 'toolbay';
import { anthropic } from 'toolbay/formats';

const MAX_STEPS = 10;
const question = process.argv[2] ?? 'What does report.pdf say?';

const claude = new Anthropic();
await using mcp = createClient({ command: 'node', args: ['dist/bin/toolbay.js', 'demo'] });

const tools = anthropic.tools(await mcp.listTools());
const messages: Anthropic.MessageParam[] = [{ role: 'user', content: question }];

for (let step = 1; ; step++) {
  const reply = await claude.messages.create({ model: 'claude-sonnet-5-6', max_tokens: 4096, messages, tools });
  const results = await anthropic.answer(mcp, reply);
  if (results.length === 0) {
    for (const block of reply.content) if (block.type === 'text') console.log(block.text);
    break;
  }
  if (step === MAX_STEPS) throw new Error(`The model gave no answer in ${MAX_STEPS} steps.`);
  // Thinking goes back unchanged. The API can send an empty text block, but refuses to take one.
  const content = reply.content.filter((block) => block.type !== 'text' || block.text.trim());
  messages.push({ role: 'assistant', content }, ...results);
}
