// A web service that answers many users at once, from one client and one agent, over a SQLite database.
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { createClient, ToolbayError } from 'toolbay';
import { createAgent } from 'toolbay/agent';

const [database = 'shop.db', port = '8080'] = process.argv.slice(2);

const mcp = createClient({
  command: 'uvx',
  args: ['--with', 'mcp<2', 'mcp-server-sqlite@2025.4.25', '--db-path', database],
  autoApprove: ['read_query', 'write_query', 'list_tables', 'describe_table'],
});
const agent = createAgent({
  client: mcp,
  model: process.env.TOOLBAY_MODEL ?? 'anthropic/claude-sonnet-5-6',
  approve: 'read-only',
  system: "You look after a shop's orders. Read before you change anything.",
});

const server = createServer(async (request, response) => {
  // A user who leaves stops their own run, and nobody else's.
  const left = new AbortController();
  response.on('close', () => left.abort());
  try {
    response.end((await agent.run(await text(request), { signal: left.signal })).text);
  } catch (error) {
    response.writeHead(502).end(error instanceof ToolbayError ? error.code : 'stopped');
  }
});
await mcp.listTools();
server.listen(Number(port), '127.0.0.1', () => {
  console.log(
    `POST a question to http://127.0.0.1:${(server.address() as AddressInfo).port} (server ${mcp.servers()[0]?.pid})`,
  );
});
process.once('SIGTERM', () => server.close(() => mcp.close()));
