import type { Client } from '../client/api.js';
import { ToolbayError } from '../errors.js';
import type { JsonObject } from '../json.js';
import type { Tool, ToolResult } from '../tool.js';
import { type Approve, createApprover } from './approval.js';
import { settleCall, toResult } from './outcome.js';
import { scheduleCalls } from './schedule.js';

export interface OtherCall {
  name: string;
  arguments: JsonObject;
  signal?: AbortSignal;
}

export interface AnswerOptions {
  /** Which MCP calls may run. The model is told of a refusal. @default 'all' */
  approve?: Approve;
  /** Cancels the calls. Each still gets a result, so the conversation stays valid. */
  signal?: AbortSignal;
  /**
   * Answers a call to a name that `listTools` does not give. Return text, a value to send as JSON, or a `ToolResult`.
   * What it throws goes to the model as the call's error.
   */
  otherTool?: (call: OtherCall) => unknown;
}

/** One call in a model's reply. */
export interface RequestedCall {
  name: string;
  arguments: unknown;
  cutOff?: boolean;
}

export type ToolClient = Pick<Client, 'getTool' | 'callTool'>;

interface Route {
  tool?: Tool;
  invoke: (args: JsonObject) => Promise<ToolResult>;
}

/** Runs the calls of one reply, and gives each back with its result, in order. */
export async function runCalls<Call extends RequestedCall>(
  client: ToolClient,
  calls: readonly Call[],
  options: AnswerOptions = {},
): Promise<{ call: Call; result: ToolResult }[]> {
  const { approve = 'all', signal } = options;
  const approver = createApprover(approve);
  const routed = await Promise.all(calls.map(async (call) => ({ call, ...(await route(client, call.name, options)) })));
  return scheduleCalls(routed, async ({ call, tool, invoke }) => {
    const { result } = await settleCall({
      tool,
      arguments: call.arguments,
      cutOff: call.cutOff,
      approver,
      signal,
      invoke,
    });
    return { call, result };
  });
}

async function route(client: ToolClient, name: string, { signal, otherTool }: AnswerOptions): Promise<Route> {
  const other: Route | undefined = otherTool && {
    invoke: async (args) => toResult(await otherTool({ name, arguments: args, signal })),
  };
  try {
    const tool = await client.getTool(name, { signal });
    // The client also finds "files__search" by "search", which may be the application's own tool.
    if (other && tool.name !== name) return other;
    return { tool, invoke: (args) => client.callTool(tool.name, args, { signal }) };
  } catch (error) {
    const isUnknown = error instanceof ToolbayError && error.code === 'UNKNOWN_TOOL';
    // A server that is down does not take the application's tools with it.
    if (other && (isUnknown || !name.includes('__'))) return other;
    return { invoke: () => Promise.reject(error) };
  }
}

/** The wrong object would otherwise pass for a reply with no calls. */
export function expectReply(isReply: unknown, format: string, wanted: string): void {
  if (!isReply) throw new ToolbayError('CONFIG', `${format}.answer() did not get a model's reply. Pass it ${wanted}.`);
}
