// One agent, two servers: the model reads a file on one and uses what it read on the other.
import { createClient } from 'toolbay';
import { createAgent, defaultModel } from 'toolbay/agent';

const question = process.argv[2] ?? 'Read measurements.txt and work out the BMI.';
const model = process.env.TOOLBAY_MODEL ?? defaultModel();
if (!model) throw new Error('Set a key such as ANTHROPIC_API_KEY, or name a model in TOOLBAY_MODEL.');

await using client = createClient({
  mcpServers: {
    demo: { command: 'node', args: ['dist/bin/toolbay.js', 'demo'] },
    files: {
      command: 'node',
      args: ['node_modules/@modelcontextprotocol/server-filesystem/dist/index.js', 'examples/files'],
    },
  },
});

const agent = createAgent({ client, model, approve: 'read-only' });
const { text, usage, stopReason } = await agent.run(question, {
  onEvent: (event) => {
    if (event.type === 'tool-start') console.error(`Calling ${event.call.name}`);
  },
});

console.log(text);
console.error(`Stopped: ${stopReason}. Tokens: ${usage.inputTokens} in, ${usage.outputTokens} out.`);
