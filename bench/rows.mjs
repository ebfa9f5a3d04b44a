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

export const rows = [...callRows];
