// A stdio server with no SDK, so that it starts quickly and can send anything.
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const HOSTILE = 'a\x1b[2Jb\x1b]52;c;aGk=\x07c\x9b\u202ed\rשלום 你好 👩‍👩‍👧';
const BYTES = Buffer.from([0x89, 0x50, 0x00, 0xff]).toString('base64');
const text = (value) => ({ type: 'text', text: value });
const string = { type: 'string' };

const echoSchema = {
  type: 'object',
  properties: {
    id: string,
    body: string,
    count: { type: 'integer', description: 'How many.', default: 3 },
    loud: { type: 'boolean' },
    level: { enum: [1, 2, 'max'] },
    tags: { type: 'array', items: string },
    limit: { anyOf: [{ type: 'number' }, { type: 'null' }] },
    either: { type: ['string', 'number'] },
    author: { $ref: '#/$defs/person' },
    people: { type: 'array', items: { $ref: '#/$defs/person' } },
    labels: { type: 'object', additionalProperties: string },
    'dotted.name': string,
    blob: { type: 'string', contentEncoding: 'base64' },
  },
  $defs: { person: { type: 'object', properties: { zip: string, age: { type: 'integer' } }, required: ['zip'] } },
};
const oddSchema = {
  type: 'object',
  properties: { '--server': { ...string, default: "it's $(odd)" }, to: { ...string, examples: ['@file'] } },
  required: ['--server', 'to'],
};
const echo = (args) => ({ content: [text(JSON.stringify(args))] });

const tools = {
  echo: { inputSchema: echoSchema, description: 'Repeats.', annotations: { readOnlyHint: true }, run: echo },
  odd: { inputSchema: oddSchema, annotations: { destructiveHint: true }, run: echo },
  hostile: { description: HOSTILE, run: () => ({ content: [text(HOSTILE)] }) },
  fail: { run: () => ({ isError: true, content: [text('The disk is full.')] }) },
  picture: { run: () => ({ content: [text('Here:'), { type: 'image', mimeType: 'image/png', data: BYTES }] }) },
  structured: { run: () => ({ content: [], structuredContent: { total: 2 } }) },
  both: { run: () => ({ content: [text('Two found.')], structuredContent: { ids: [4, 5] } }) },
  flood: { run: () => ({ content: [text('line\n'.repeat(400_000))] }) },
  hang: {
    run: () => {
      // From here on, a closed stdin does not end this process.
      setTimeout(() => {}, 30_000);
      console.error('hanging now');
    },
  },
};

const methods = {
  initialize: () => ({
    protocolVersion: '2025-11-25',
    capabilities: { tools: {}, resources: {}, prompts: {} },
    serverInfo: { name: 'fixture', version: '1.0.0' },
  }),
  'tools/list': () => ({
    tools: Object.entries(tools).map(([name, tool]) => ({ name, inputSchema: { type: 'object' }, ...tool })),
  }),
  'tools/call': (params) => tools[params.name].run(params.arguments),
  'resources/list': () => ({ resources: ['note', 'logo'].map((name) => ({ name, uri: `test://${name}` })) }),
  'resources/templates/list': () => ({ resourceTemplates: [{ name: 'page', uriTemplate: 'test://pages/{id}' }] }),
  'resources/read': ({ uri }) => ({
    contents: [uri === 'test://logo' ? { uri, mimeType: 'image/png', blob: BYTES } : { uri, text: HOSTILE }],
  }),
  'prompts/list': () => ({ prompts: [{ name: 'greet', arguments: [{ name: 'who', required: true }] }] }),
  'prompts/get': (params) => ({ messages: [{ role: 'user', content: text(`Greet ${params.arguments.who}.`) }] }),
};

if (process.argv[2]) appendFileSync(process.argv[2], `${process.pid}\n`);
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const result = methods[method]?.(params);
  const answer = methods[method] ? { result } : { error: { code: -32601, message: 'Method not found' } };
  if (result || answer.error) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
}
