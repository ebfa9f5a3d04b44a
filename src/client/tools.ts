import type { Tool as McpTool } from '@modelcontextprotocol/client';
import { remember } from '../collections.js';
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
    const caller = this.#callerOf(route);
    const prepared = caller.prepare(args);
    try {
      if (prepared instanceof ToolbayError) throw prepared;
      return await caller.call(prepared, options);
    } catch (error) {
      // Both refusals can come from a definition that changed unannounced, and neither has run the tool.
      if (error !== prepared && rpcCodeOf(error) !== RPC.headerMismatch) throw error;
      const current = await catalogue.find(route.named.name, signal, true);
      if (current.own === route.own) throw error;
      const again = this.#callerOf(current).prepare(args);
      if (again instanceof ToolbayError) throw again;
      return this.#callerOf(current).call(again, options);
    }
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
    return remember(this.#callers, own, () => server.callerOf(own));
  }
}
