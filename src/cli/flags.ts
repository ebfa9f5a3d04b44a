/** Every flag, as commands receive it. A command gets only those that its row in `command-table.ts` names. */
export interface Flags {
  config?: string[];
  server?: string[];
  useUv?: boolean;
  serverDir?: string;
  verbose?: boolean;
  json?: boolean;
  model?: string;
  baseUrl?: string;
  system?: string;
  yes?: boolean;
  allow?: string[];
  maxSteps?: number;
  args?: string;
  timeout?: number;
  saveDir?: string;
  output?: string;
  from?: string;
  http?: number;
  path?: string;
}

export interface FlagRow {
  usage: string;
  help: string;
  repeatable?: true;
  /** Makes the value a number, and says which numbers will do. */
  number?: { expected: string; accepts: (value: number) => boolean };
}

export const FLAGS: Record<keyof Flags, FlagRow> = {
  config: { usage: '-c, --config <file>', help: 'a config file of servers; repeatable', repeatable: true },
  server: { usage: '-s, --server <server>', help: 'a URL, a script or a quoted command; repeatable', repeatable: true },
  useUv: { usage: '--use-uv', help: 'run a .py script with uv' },
  serverDir: { usage: '--server-dir <dir>', help: 'the folder to run a script or command in' },
  verbose: { usage: '-v, --verbose', help: "show the traffic and the servers' output, with secrets hidden" },
  json: { usage: '--json', help: 'print JSON' },
  model: { usage: '-m, --model <provider/id>', help: 'the model to use' },
  baseUrl: { usage: '--base-url <url>', help: "the address of the model's API" },
  system: { usage: '--system <text>', help: 'a system prompt' },
  yes: { usage: '-y, --yes', help: 'approve every tool call' },
  allow: { usage: '--allow <pattern>', help: 'approve the tools that match; repeatable', repeatable: true },
  maxSteps: {
    usage: '--max-steps <count>',
    help: 'the most model requests for one question',
    number: { expected: 'a whole number from 1', accepts: (count) => Number.isInteger(count) && count > 0 },
  },
  args: { usage: '--args <json>', help: 'the arguments as a JSON object; "-" reads stdin and "@file" a file' },
  timeout: {
    usage: '--timeout <seconds>',
    help: 'how long the server may stay silent',
    number: { expected: 'a number of seconds above 0', accepts: (seconds) => seconds > 0 },
  },
  saveDir: {
    usage: '--save-dir <dir>',
    help: 'where images and other binary content go (default: a temporary folder)',
  },
  output: { usage: '-o, --output <file>', help: 'write the exact content to a file, or to stdout with "-"' },
  from: { usage: '--from <name>', help: 'the server to read from, where several could have the resource' },
  http: {
    usage: '--http <port>',
    help: 'serve Streamable HTTP on 127.0.0.1, not stdio; port 0 picks a free one',
    number: {
      expected: 'a port from 0 to 65535',
      accepts: (port) => Number.isInteger(port) && port >= 0 && port < 65536,
    },
  },
  path: { usage: '--path <path>', help: 'the URL path to serve on (default: /mcp)' },
};
