import { createClient } from '../../dist/index.js';

export async function connect(target) {
  const client = createClient(target);
  return {
    listTools: async () => (await client.listTools()).map(({ name }) => name),
    callTool: async (name, args) => (await client.callTool(name, args)).text,
    close: () => client.close(),
  };
}
