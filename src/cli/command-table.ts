import type { ExitCode } from './failure.js';
import type { Flags } from './flags.js';

/** Runs a command. `words` are its positional arguments. It throws to fail; returning nothing means success. */
// biome-ignore lint/suspicious/noConfusingVoidType: most commands return nothing
export type Run = (words: string[], flags: Flags) => Promise<ExitCode | void>;

export interface CommandRow {
  name: string;
  words?: string;
  summary: string;
  flags: readonly (keyof Flags)[];
  examples: readonly string[];
  /** Start-up time counts, so a command's code loads only when it runs. */
  load: () => Promise<{ run: Run }>;
}

const SERVER_FLAGS = ['config', 'server', 'useUv', 'serverDir', 'verbose'] as const;
const MODEL_FLAGS = ['model', 'baseUrl', 'system', 'yes', 'allow', 'maxSteps'] as const;

export const DEFAULT_COMMAND = 'chat';

export const COMMANDS: readonly CommandRow[] = [
  {
    name: 'chat',
    words: '[server...]',
    summary: 'Chat with a model that can use the tools (the default command)',
    flags: [...SERVER_FLAGS, ...MODEL_FLAGS],
    examples: [
      'chat http://127.0.0.1:8083/mcp',
      'chat server.py --use-uv',
      'chat --config mcp_server_config.json --model anthropic/claude-sonnet-5-6',
    ],
    load: () => import('./commands/chat.js'),
  },
  {
    name: 'ask',
    words: '[question...]',
    summary: 'Print one answer; piped input is added to the question',
    flags: [...SERVER_FLAGS, ...MODEL_FLAGS, 'json'],
    examples: ['ask "What does report.pdf say?"', 'ask "Add these notes to the report" --allow "edit_*" < notes.txt'],
    load: () => import('./commands/ask.js'),
  },
  {
    name: 'servers',
    summary: 'Connect to each server and show its state',
    flags: [...SERVER_FLAGS, 'json'],
    examples: ['servers --config mcp_server_config.json'],
    load: () => import('./commands/servers.js'),
  },
  {
    name: 'tools',
    words: '[server-or-tool]',
    summary: "List the tools, or show one tool's details",
    flags: [...SERVER_FLAGS, 'json'],
    examples: ['tools', 'tools demo', 'tools demo.calculate_bmi'],
    load: () => import('./commands/tools.js'),
  },
  {
    name: 'call',
    words: '<tool> [name=value...]',
    summary: 'Call one tool, with no model; its schema gives the values their types',
    flags: [...SERVER_FLAGS, 'args', 'timeout', 'saveDir', 'json'],
    examples: [
      'call demo.calculate_bmi weight_kg=70 height_m=1.75',
      'call notes.add tags=a tags=b author.name=Ada body=@note.md due:=null',
      'call calculate_bmi --args - < arguments.json',
    ],
    load: () => import('./commands/call.js'),
  },
  {
    name: 'resources',
    words: '[server]',
    summary: 'List the resources and resource templates',
    flags: [...SERVER_FLAGS, 'json'],
    examples: ['resources'],
    load: () => import('./commands/resources.js'),
  },
  {
    name: 'read',
    words: '<uri>',
    summary: 'Print a resource',
    flags: [...SERVER_FLAGS, 'from', 'output', 'timeout', 'saveDir', 'json'],
    examples: ['read file:///notes/today.md', 'read file:///logo.png --from files --output logo.png'],
    load: () => import('./commands/read.js'),
  },
  {
    name: 'prompts',
    words: '[server]',
    summary: 'List the prompts',
    flags: [...SERVER_FLAGS, 'json'],
    examples: ['prompts'],
    load: () => import('./commands/prompts.js'),
  },
  {
    name: 'prompt',
    words: '<prompt> [name=value...]',
    summary: "Print a prompt's messages",
    flags: [...SERVER_FLAGS, 'timeout', 'saveDir', 'json'],
    examples: ['prompt git.review focus=naming diff=@change.patch'],
    load: () => import('./commands/prompt.js'),
  },
  {
    name: 'demo',
    summary: 'Run the built-in demo server',
    flags: ['http', 'path'],
    examples: ['demo', 'demo --http 8083 --path /my-custom-path'],
    load: () => import('./commands/demo.js'),
  },
];
