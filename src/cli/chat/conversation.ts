import type { Agent, AgentEvent, Approve, Message } from '../../agent/index.js';
import { ToolbayError } from '../../errors.js';
import { activityView } from '../agent/activity.js';
import { agentFor, chosenModel, shortfallOf } from '../agent/setup.js';
import type { Flags } from '../flags.js';
import { printNote } from '../output.js';
import type { Servers } from '../servers.js';
import { safeText } from '../terminal-text.js';
import type { Lines } from './lines.js';

/** The model and what has been said with it. */
export class Conversation {
  readonly servers: Servers;
  readonly flags: Flags;
  readonly #approve: Approve;
  readonly #lines: Lines;
  #agent?: Agent;
  #messages: Message[] = [];

  constructor(servers: Servers, flags: Flags, approve: Approve, lines: Lines) {
    this.servers = servers;
    this.flags = flags;
    this.#approve = approve;
    this.#lines = lines;
    if (chosenModel(flags) !== undefined) this.#agent = agentFor(servers.client, flags, approve);
  }

  get model(): string | undefined {
    return this.#agent?.model;
  }

  useModel(model: string): void {
    const providerOf = (id = ''): string | undefined => id.split('/')[0];
    // Another provider's key must not go to the address that was given for this one.
    const baseUrl = providerOf(model) === providerOf(chosenModel(this.flags)) ? this.flags.baseUrl : undefined;
    this.#agent = agentFor(this.servers.client, { ...this.flags, model, baseUrl }, this.#approve);
  }

  clear(): void {
    this.#messages = [];
  }

  /** Streams the answer. What a stopped or failed turn got done stays in the conversation. */
  async ask(question: string, signal: AbortSignal): Promise<void> {
    const agent = this.#agent ?? agentFor(this.servers.client, this.flags, this.#approve);
    const starting = this.servers.client.servers().filter(({ state }) => state === 'connecting');
    if (starting.length > 0) printNote(`Waiting for ${starting.map(({ name }) => name).join(', ')} to start…`);

    const show = turnView(this.flags);
    const onEvent = (event: AgentEvent): void => {
      // A question that the provider refuses would otherwise fail every later turn too.
      if (event.type === 'done' && (event.steps > 0 || event.stopReason !== 'error')) this.#messages = event.messages;
      this.#lines.above(() => show(event));
    };
    const shortfall = shortfallOf(await agent.run(question, { messages: this.#messages, signal, onEvent }));
    if (shortfall) throw new ToolbayError('MODEL', shortfall);
  }
}

/** The model's text goes to stdout as it comes, and the rest to stderr, each on lines of its own. */
function turnView(flags: Flags): (event: AgentEvent) => void {
  const showActivity = activityView(flags);
  let midLine = false;
  let previous: AgentEvent['type'] | undefined;
  return (event) => {
    if (event.type === 'text') {
      const text = safeText(event.text);
      process.stdout.write(text);
      if (text) midLine = !text.endsWith('\n');
    } else if (event.type !== 'reasoning' || previous !== 'reasoning') {
      if (midLine) process.stdout.write('\n');
      midLine = false;
      if (event.type === 'reasoning' && process.stderr.isTTY) printNote('Thinking…');
      showActivity(event);
    }
    previous = event.type;
  };
}
