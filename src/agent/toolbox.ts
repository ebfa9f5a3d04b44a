import type { Client } from '../client/api.js';
import { ToolbayError } from '../errors.js';
import type { JsonObject } from '../json.js';
import type { Tool, ToolResult } from '../tool.js';
import type { AgentOptions } from './api.js';
import type { SetupMessage } from './messages.js';
import { type Callable, prepareOwnTool } from './own-tools.js';
import { chooseSetup, systemPrompt } from './setup.js';

/** Where a name leads. With no `tool`, `invoke` rejects with the reason. */
export interface Route {
  tool?: Tool;
  invoke(
    args: JsonObject,
    onProgress: (progress: { progress: number; total?: number; message?: string }) => void,
  ): Promise<ToolResult>;
}

/** The tools of an agent: those of its client's servers, and the application's own. */
export class Toolbox {
  readonly #client: Client;
  readonly #system: string | undefined;
  readonly #own: Map<string, Callable>;
  /** Conversations share one setup while the tools stay the same, and so share its encoded form. */
  #latest: SetupMessage | undefined;

  constructor({ client, system, tools = {} }: AgentOptions) {
    this.#client = client;
    this.#system = system;
    this.#own = new Map(Object.entries(tools).map(([name, tool]) => [name, prepareOwnTool(name, tool)]));
  }

  /** The system prompt and tools for a conversation's next request. */
  async setup(current: SetupMessage | undefined, midRun: boolean, signal: AbortSignal): Promise<SetupMessage> {
    const served = await this.#client.listTools({ signal });
    const clash = served.find(({ name }) => this.#own.has(name));
    if (clash) {
      throw new ToolbayError(
        'CONFIG',
        `The server "${clash.server}" has a tool named "${clash.name}" too. Rename yours.`,
      );
    }
    const tools = [...served, ...Array.from(this.#own.values(), ({ tool }) => tool)];
    const system = systemPrompt(this.#system, this.#client.servers());
    if (current) return chooseSetup(current, system, tools, midRun);
    this.#latest = chooseSetup(this.#latest, system, tools, false);
    return this.#latest;
  }

  async route(name: string, signal: AbortSignal): Promise<Route> {
    const own = this.#own.get(name);
    if (own) return { tool: own.tool, invoke: (args) => own.invoke(args, signal) };
    try {
      const tool = await this.#client.getTool(name, { signal });
      return { tool, invoke: (args, onProgress) => this.#client.callTool(tool.name, args, { signal, onProgress }) };
    } catch (error) {
      return { invoke: () => Promise.reject(error) };
    }
  }
}
