// A model that calls echo until its last step, and checks that it gets every tool and each result.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const [steps, toolCount] = process.argv.slice(2).map(Number);
const textOf = (step) => `Step ${step}. ${'Some words of a result. '.repeat(20)}`;

const server = createServer(async (request, response) => {
  const { messages, tools = [] } = await json(request);
  const step = messages.filter(({ role }) => role === 'tool').length;
  const isRight = tools.length >= toolCount && (step === 0 || messages.at(-1).content.includes(textOf(step - 1)));
  const call = {
    index: 0,
    id: `call_${step}`,
    type: 'function',
    function: { name: 'echo', arguments: JSON.stringify({ text: textOf(step) }) },
  };
  const goesOn = isRight && step < steps - 1;
  const deltas = goesOn
    ? [...'Let me look at the next one now.'.split(/(?= )/).map((content) => ({ content })), { tool_calls: [call] }]
    : [{ content: isRight ? 'Done.' : 'Wrong.' }];
  const choices = [
    ...deltas.map((delta) => ({ index: 0, delta })),
    { index: 0, delta: {}, finish_reason: goesOn ? 'tool_calls' : 'stop' },
  ];
  const events = choices.map((choice) => `data: ${JSON.stringify({ choices: [choice] })}\n\n`);
  response.setHeader('content-type', 'text/event-stream').end(`${events.join('')}data: [DONE]\n\n`);
});
server.listen(0, '127.0.0.1', () => process.send(`http://127.0.0.1:${server.address().port}/v1`));
process.on('disconnect', () => process.exit());
