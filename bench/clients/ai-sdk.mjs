import { createMCPClient } from '@ai-sdk/mcp';
import { Experimental_StdioMCPTransport } from '@ai-sdk/mcp/mcp-stdio';

export async function connect(target) {
  const transport = target.url ? { type: 'http', ...target } : new Experimental_StdioMCPTransport(target);
  const client = await createMCPClient({ transport });
  return {
    listTools: async () => (await client.listTools()).tools.map(({ name }) => name),
    callTool: async (name, args) => (await client.callTool({ name, arguments: args })).content[0].text,
    close: () => client.close(),
  };
}

export async function connectAgent(target, baseURL) {
  const [{ stepCountIs, streamText }, { createOpenAICompatible }] = await Promise.all([
    import('ai'),
    import('@ai-sdk/openai-compatible'),
  ]);
  const client = await createMCPClient({ transport: new Experimental_StdioMCPTransport(target) });
  const [tools, model] = [await client.tools(), createOpenAICompatible({ name: 'bench', baseURL })('bench')];
  return {
    run: (prompt) => streamText({ model, tools, prompt, stopWhen: stepCountIs(100) }).text,
    close: () => client.close(),
  };
}
