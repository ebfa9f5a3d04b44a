import { MCPAdapter } from '@langchain/mcp-adapters';

export async function connect(target) {
  const adapter = new MCPAdapter({ servers: { bench: target } });
  let tools;
  return {
    async listTools() {
      tools = new Map((await adapter.listTools()).map((tool) => [tool.name.replace(/^bench_/, ''), tool]));
      return [...tools.keys()];
    },
    callTool: (name, args) => tools.get(name).invoke(args),
    close: () => adapter.close(),
  };
}
