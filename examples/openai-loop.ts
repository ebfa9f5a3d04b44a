// Your own loop on OpenAI's SDK. Toolbay supplies the tool definitions and runs the calls.
import OpenAI from 'openai';
import { toResponseInputItems } from 'openai/lib/responses/ResponseInputItems';
import { createClient } from 'toolbay';
import { openaiResponses } from 'toolbay/formats';

const MAX_STEPS = 10;
const question = process.argv[2] ?? 'What is the BMI of someone who weighs 70 kg and is 1.75 m tall?';

const openai = new OpenAI();
await using mcp = createClient({ command: 'node', args: ['dist/bin/toolbay.js', 'demo'] });

const tools = openaiResponses.tools(await mcp.listTools());
const input: OpenAI.Responses.ResponseInput = [{ role: 'user', content: question }];

for (let step = 1; ; step++) {
  const reply = await openai.responses.create({ model: 'gpt-6.2-sol', input, tools, store: false });
  const results = await openaiResponses.answer(mcp, reply);
  if (results.length === 0) {
    console.log(reply.output_text);
    break;
  }
  if (step === MAX_STEPS) throw new Error(`The model gave no answer in ${MAX_STEPS} steps.`);
  // The whole output goes back, since the model needs its reasoning again.
  input.push(...toResponseInputItems(reply.output), ...results);
}
