import type { Client } from '../client/api.js';
import type { Model, ProviderData, ToolChoice } from '../models/model.js';
import type { ContentBlock, Tool } from '../tool.js';
import type { AgentEvent, RunResult } from './events.js';
import type { Message } from './messages.js';

export interface ApprovalRequest {
  tool: Tool;
  arguments: Record<string, unknown>;
  signal?: AbortSignal;
}

/** A function is asked about one call at a time, and not about tools on a server's `autoApprove` list. */
export type Approve = 'all' | 'read-only' | ((request: ApprovalRequest) => boolean | Promise<boolean>);

export interface AgentOptions {
  client: Client;
  /** `provider/id`, with `openai`, `anthropic`, `google`, `openrouter`, `ollama` or `compatible`; or your own model. */
  model: string | Model;
  /** Which calls may run. The model is told of a refusal and goes on. */
  approve: Approve;
  /** The servers' own instructions are added to it. */
  system?: string;
  /** How many replies one run may ask for. @default 50 */
  maxSteps?: number;
  /** The limit for each reply. */
  maxOutputTokens?: number;
  /** `'required'` and `{ name }` hold for a run's first reply only, so that the model can then answer. */
  toolChoice?: ToolChoice;
  /** Passed to the provider. @example { openai: { reasoningEffort: 'low' } } */
  providerOptions?: ProviderData;
  /** Replaces the provider's address and its base-URL variable. */
  baseUrl?: string;
  /** Replaces the provider's key variable. */
  apiKey?: string;
  /** How often a failed model request is sent again. @default 4 */
  maxRetries?: number;
}

/** What the user says. `undefined` goes on from `messages` as they are. */
export type Input = string | ContentBlock[] | undefined;

export interface RunOptions {
  /** The conversation so far. It is not changed. */
  messages?: readonly Message[];
  /** Stops the reply and cancels running calls. The run rejects with the signal's reason. */
  signal?: AbortSignal;
  /** A JSON Schema that the answer must fit. */
  output?: Record<string, unknown>;
  /** Gets the events that `stream` yields. The run waits for a returned promise. */
  onEvent?: (event: AgentEvent<unknown>) => unknown;
}

/** Holds no conversation, so one agent serves many at once. */
export interface Agent {
  /** The model's id, such as `anthropic/claude-sonnet-5-6`. */
  readonly model: string;
  run(input: Input, options?: RunOptions): Promise<RunResult<unknown>>;
  /** Starts when first read. Leaving the loop early aborts the run. */
  stream(input: Input, options?: Omit<RunOptions, 'onEvent'>): AsyncIterable<AgentEvent<unknown>>;
}
