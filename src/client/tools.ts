import type { Tool as McpTool } from '@modelcontextprotocol/client';
import { RPC, rpcCodeOf } from '../connection/failure.js';
import type { RequestOptions } from '../connection/options.js';
import type { ToolCaller } from '../connection/tool-call.js';
import { messageOf, ToolbayError } from '../errors.js';
import type { JsonObject } from '../json.js';
import { matchesAny } from '../patterns.js';
import type { Tool, ToolResult } from '../tool.js';
import type { SafeResult } from './api.js';
import { Catalogue, type Route } from './catalogue.js';
import type { Members } from './members.js';

export class Tools {
  readonly catalogue: Catalogue<McpTool, Tool>;
  readonly #callers = new WeakMap<McpTool, ToolCaller>();

  constructor(members: Members) {
    this.catalogue = new Catalogue(members, {
      noun: 'tool',
      unknownCode: 'UNKNOWN_TOOL',
      listingOf: (server) => server.lists.tools,
      offer: (own, name, { settings }) => {
        // Not a spread, which V8 makes slow where the copy gains fields.
        const tool: Tool = Object.assign({}, own, { name, server: settings.name, originalName: own.name });
        // A server must not approve its own tools.
        if (matchesAny(settings.autoApprove, own.name)) tool.autoApprove = true;
        else if ('autoApprove' in tool) delete tool.autoApprove;
        return tool;
      },
    });
  }

  async call(name: string, args: JsonObject = {}, options: RequestOptions = {}): Promise<ToolResult> {
    const { catalogue } = this;
    const { signal } = options;
    const route = catalogue.remembered(name) ?? (await catalogue.find(name, signal));
    let caller = this.#callerOf(route);
    // Both refusals can come from a definition that changed unannounced, and neither has run the tool.
    let refusal: unknown = caller.check(caller.withDefaults(args));
    if (!refusal) {
      try {
        return await caller.call(caller.withDefaults(args), options);
      } catch (error) {
        if (rpcCodeOf(error) !== RPC.headerMismatch) throw error;
        refusal = error;
      }
    }
    const current = await catalogue.find(route.named.name, signal, true);
    if (current.own === route.own) throw refusal;
    caller = this.#callerOf(current);
    refusal = caller.check(caller.withDefaults(args));
    if (refusal) throw refusal;
    return caller.call(caller.withDefaults(args), options);
  }

  async safeCall(name: string, args?: JsonObject, options?: RequestOptions): Promise<SafeResult> {
    try {
      const result = await this.call(name, args, options);
      if (!result.isError) return { success: true, result };
      const server = this.catalogue.remembered(name)?.named.server;
      const message = `"${name}" failed: ${result.text || 'it gave no reason.'}`;
      return { success: false, error: new ToolbayError('TOOL_ERROR', message, { server, result }) };
    } catch (cause) {
      if (cause instanceof ToolbayError) return { success: false, error: cause };
      const code = !options?.signal?.aborted
        ? 'PROTOCOL'
        : (cause as Error)?.name === 'TimeoutError'
          ? 'TIMEOUT'
          : 'CLOSED';
      return {
        success: false,
        error: new ToolbayError(code, `The call of "${name}" was stopped: ${messageOf(cause)}`, { cause }),
      };
    }
  }

  #callerOf({ server, own }: Route<McpTool, Tool>): ToolCaller {
    let caller = this.#callers.get(own);
    if (!caller) {
      caller = server.callerOf(own);
      this.#callers.set(own, caller);
    }
    return caller;
  }
}
