// A server on the official SDK that uses every feature. Run as a program, it serves stdio.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { NodeStreamableHTTPServerTransport, toNodeHandler } from '@modelcontextprotocol/node';
import {
  completable,
  createMcpHandler,
  inputRequired,
  McpServer,
  ResourceTemplate,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const say = (text) => ({ content: [{ type: 'text', text }] });
const self = fileURLToPath(import.meta.url);

function build(state, notifier) {
  const capabilities = { logging: {}, resources: { subscribe: true, listChanged: true } };
  const mcp = new McpServer({ name: 'full', version: '1.2.3' }, { instructions: 'Be brief.', capabilities });
  const add = (name, config, run) => mcp.registerTool(name, { inputSchema: z.object({}), ...config }, run);
  const addExtra = () => add('extra', {}, () => say('new'));

  add('echo', { inputSchema: z.object({ text: z.string() }) }, ({ text }) => say(text));
  add('fail', {}, () => ({ ...say('the disk is full'), isError: true }));
  add('weather', { outputSchema: z.object({ degrees: z.number() }) }, () => ({
    content: [],
    structuredContent: { degrees: 21 },
  }));
  add('header', {}, (_, { http }) => say(http?.req?.headers.get('x-trace') ?? 'none'));
  // Ends only once the client has seen its progress, and called `release`.
  add('slow', {}, async (_, { mcpReq }) => {
    const released = new Promise((resolve) => Object.assign(state, { release: resolve }));
    mcpReq.signal.addEventListener('abort', () => state.cancelled++);
    const params = { progressToken: mcpReq._meta.progressToken, progress: 1, total: 2, message: 'half' };
    await mcpReq.notify({ method: 'notifications/progress', params });
    await released;
    return say('finished');
  });
  add('release', {}, () => say(String(state.release())));
  add('cancelled', {}, () => say(String(state.cancelled)));
  add('log', {}, async (_, { mcpReq }) => say(String(await mcpReq.log('warning', 'low on paper'))));
  add('grow', {}, () => {
    state.grown = true;
    if (notifier) notifier().toolsChanged();
    else addExtra();
    return say('grown');
  });
  if (state.grown) addExtra();
  add('touch', {}, async () => {
    if (notifier) notifier().resourceUpdated('note://first');
    else await mcp.server.sendResourceUpdated({ uri: 'note://first' });
    return say('touched');
  });
  const questions = {
    form: () =>
      inputRequired.elicit({
        message: 'Who?',
        requestedSchema: {
          type: 'object',
          properties: { name: { type: 'string' }, age: { type: 'number', default: 30 } },
        },
      }),
    url: () => inputRequired.elicitUrl({ message: 'Pay here', url: 'https://example.com/pay' }),
    sample: () => inputRequired.createMessage({ messages: [], maxTokens: 5 }),
    roots: () => inputRequired.listRoots(),
  };
  add('ask', { inputSchema: z.object({ kind: z.string() }) }, ({ kind }, { mcpReq }) => {
    const answer = mcpReq.inputResponses?.question;
    return answer ? say(JSON.stringify(answer)) : inputRequired({ inputRequests: { question: questions[kind]() } });
  });

  const read = (uri) => ({ contents: [{ uri: uri.href, text: `text of ${uri.href}` }] });
  mcp.registerResource('first', 'note://first', {}, read);
  const template = new ResourceTemplate('user://{id}', {
    list: undefined,
    complete: { id: (typed) => [`${typed}42`] },
  });
  mcp.registerResource('user', template, {}, read);
  for (const method of ['resources/subscribe', 'resources/unsubscribe'])
    mcp.server.setRequestHandler(method, () => ({}));
  const argsSchema = z.object({ name: completable(z.string(), (typed) => [`${typed}da`]) });
  mcp.registerPrompt('greet', { argsSchema }, ({ name }) => ({
    messages: [{ role: 'user', content: { type: 'text', text: `Hi ${name}` } }],
  }));
  return mcp;
}

function withSessions(state) {
  const sessions = new Map();
  return async (request, response) => {
    let transport = sessions.get(request.headers['mcp-session-id']);
    if (!transport) {
      transport = new NodeStreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => sessions.set(id, transport),
      });
      await build(state).connect(transport);
    }
    await transport.handleRequest(request, response);
  };
}

function withLegacySse(state) {
  let transport;
  return async (request, response) => {
    if (request.url === '/messages') {
      transport.onmessage(await json(request), {
        request: new Request('http://127.0.0.1', { headers: request.headers }),
      });
      return response.writeHead(202).end();
    }
    if (request.method !== 'GET') return response.writeHead(405).end();
    transport = {
      start() {},
      close() {},
      send: async (message) => response.write(`data: ${JSON.stringify(message)}\n\n`),
    };
    await build(state).connect(transport);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write('event: endpoint\ndata: /messages\n\n');
  };
}

export async function startSdkServer(transport, modern) {
  const args = [self, modern ? 'modern' : 'legacy'];
  if (transport === 'stdio') return { entry: { command: process.execPath, args }, close() {} };
  const state = { cancelled: 0 };
  const handler = createMcpHandler(() => build(state, () => handler.notify));
  const server = createServer(
    modern ? toNodeHandler(handler) : transport === 'sse' ? withLegacySse(state) : withSessions(state),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    entry: { url: `http://127.0.0.1:${server.address().port}/my-custom-path` },
    close: () => server.close().closeAllConnections(),
  };
}

if (process.argv[1] === self) {
  const state = { cancelled: 0 };
  if (process.argv[2] === 'modern') serveStdio(() => build(state));
  else await build(state).connect(new (await import('@modelcontextprotocol/server/stdio')).StdioServerTransport());
}
