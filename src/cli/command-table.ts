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
];
