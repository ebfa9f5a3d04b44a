// What is measured. A row names files in workloads/, servers/ and clients/; README.md describes its fields.
const LIBRARIES = ['toolbay', 'mcp-client', 'mcp-sdk', 'ai-sdk', 'langchain', 'floor'];

const ECHO_SERVERS = {
  'http-json': { file: 'echo', transport: 'http', args: ['--http', 'json'] },
  'http-sse': { file: 'echo', transport: 'http', args: ['--http', 'sse'] },
  stdio: { file: 'echo', transport: 'stdio', args: [] },
};

const callRows = Object.entries(ECHO_SERVERS).flatMap(([name, server]) =>
  [1, 64].map((inFlight) => ({
    name: `calls-${name}-${inFlight}`,
    unit: 'calls a second',
    better: 'higher',
    workload: 'calls',
    input: { inFlight },
    server,
    clients: LIBRARIES,
  })),
);

const MS = { unit: 'ms', better: 'lower' };
const CALLS = { unit: 'calls a second', better: 'higher', workload: 'calls', clients: LIBRARIES };
const withArgs = (server, ...args) => ({ ...server, args: [...server.args, ...args] });
// mcporter needs Node 24, so every command runs on it.
const COMMAND = { ...MS, workload: 'command', node: 24, server: ECHO_SERVERS.stdio };

export const rows = [
  ...callRows,
  { ...COMMAND, name: 'command-cold', input: { kind: 'call' }, clients: ['toolbay', 'mcporter', 'floor'] },
  {
    ...COMMAND,
    name: 'command-warm',
    input: { kind: 'call', keepAlive: true },
    clients: ['toolbay', 'mcporter', 'mcpc', 'floor'],
  },
  {
    ...COMMAND,
    name: 'command-ten-servers',
    input: { kind: 'list', count: 10 },
    server: withArgs(ECHO_SERVERS.stdio, '--delay', '500'),
    clients: ['toolbay', 'mcporter', 'floor'],
  },
  {
    ...MS,
    name: 'list-2000',
    workload: 'list',
    input: { count: 2000 },
    server: withArgs(ECHO_SERVERS['http-json'], '--tools', '2000'),
    clients: LIBRARIES,
  },
  ...Object.entries(ECHO_SERVERS).map(([name, server]) => ({
    ...MS,
    name: `result-8mb-${name}`,
    workload: 'result',
    server,
    clients: LIBRARIES,
  })),
  ...[20, 500].map((count) => ({
    name: `agent-${count}-tools`,
    unit: 'ms of CPU a step',
    better: 'lower',
    workload: 'agent',
    input: { count },
    node: 24,
    server: withArgs(ECHO_SERVERS.stdio, '--tools', String(count)),
    clients: ['toolbay', 'ai-sdk'],
  })),
  {
    name: 'memory-http',
    unit: 'MB at the peak',
    better: 'lower',
    workload: 'memory',
    input: { inFlight: 64 },
    server: ECHO_SERVERS['http-json'],
    clients: LIBRARIES,
  },
  {
    ...CALLS,
    name: 'real-typescript-http-64',
    input: { inFlight: 64 },
    server: { file: 'official', transport: 'http', args: ['--http'] },
    clients: LIBRARIES.slice(0, -1),
  },
  {
    ...CALLS,
    name: 'real-typescript-stdio-64',
    input: { inFlight: 64 },
    server: { file: 'official', transport: 'stdio', args: [] },
  },
  {
    ...CALLS,
    name: 'real-fastmcp-stdio-64',
    input: { inFlight: 64 },
    server: { file: 'fast.py', transport: 'stdio', args: [] },
    // @ai-sdk/mcp gives up on its probe before Python has started, and then cannot connect.
    clients: LIBRARIES.filter((name) => name !== 'ai-sdk'),
  },
];
