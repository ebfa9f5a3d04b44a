import { randomUUID } from 'node:crypto';
import { ToolbayError } from '../errors.js';
import { errorResult } from '../formats/calls.js';
import type { AssistantPart, ModelMessage, ModelRequest, ToolCallPart } from '../models/model.js';
import type { Message, SetupMessage } from './messages.js';

/** A conversation's messages, and what a request to the model takes from them. */
export class Conversation {
  readonly #messages: Message[] = [];
  readonly #callIds = new Set<string>();
  readonly #unanswered = new Map<string, ToolCallPart>();
  #sent: ModelMessage[] = [];
  #setupAt = 0;
  #setup: SetupMessage | undefined;

  constructor(messages: readonly Message[]) {
    for (const message of messages) this.append(message);
  }

  get setup(): SetupMessage | undefined {
    return this.#setup;
  }

  /** Whether the last word is the user's or a tool's. */
  get awaitsReply(): boolean {
    return this.#unanswered.size > 0 || (this.#sent.at(-1)?.role ?? 'assistant') !== 'assistant';
  }

  append(message: Message): void {
    if (message?.role !== 'tool') this.#closeCalls();
    switch (message?.role) {
      case 'setup':
        if (message.version !== 1) this.#refuse(`has format version ${message.version}, which needs a newer Toolbay`);
        this.#setup = message;
        this.#setupAt = this.#sent.length;
        break;
      case 'summary':
        this.#sent = [{ role: 'user', content: `Summary of the conversation so far:\n${message.text}` }];
        this.#setupAt = 0;
        break;
      case 'assistant':
        if (!Array.isArray(message.content))
          this.#refuse("needs a list of parts as content, such as [{ type: 'text', text }]");
        for (const call of message.content.filter(isCall)) {
          this.#callIds.add(call.id);
          this.#unanswered.set(call.id, call);
        }
        this.#sent.push(message);
        break;
      case 'tool':
        if (!this.#unanswered.delete(message.callId)) this.#refuse('answers no call of the reply before it');
        this.#sent.push(message);
        break;
      case 'user':
        this.#sent.push(message);
        break;
      default:
        this.#refuse(
          'needs the role user, assistant, tool, setup or summary (a system prompt goes in the "system" option)',
        );
    }
    this.#messages.push(message);
  }

  /** Some servers number each reply's calls from zero, and providers refuse an id that comes twice. */
  withUniqueIds(content: readonly AssistantPart[]): AssistantPart[] {
    return content.map((part) => {
      if (!isCall(part)) return part;
      const id = part.id && !this.#callIds.has(part.id) ? part.id : `call_${randomUUID().replaceAll('-', '')}`;
      this.#callIds.add(id);
      return { ...part, id };
    });
  }

  request(): Pick<ModelRequest, 'system' | 'tools' | 'messages' | 'setupAt'> {
    this.#closeCalls();
    return {
      system: this.#setup?.system,
      tools: this.#setup?.tools ?? [],
      messages: [...this.#sent],
      setupAt: this.#setupAt,
    };
  }

  messages(): Message[] {
    return [...this.#messages];
  }

  /** A conversation that the application cut short may have calls with no result, which no provider accepts. */
  #closeCalls(): void {
    for (const { id, name } of this.#unanswered.values()) {
      const text = 'No result was recorded for this call. It may or may not have run.';
      this.append({ role: 'tool', callId: id, name, result: errorResult(text) });
    }
  }

  #refuse(fault: string): never {
    throw new ToolbayError('CONFIG', `messages[${this.#messages.length}] ${fault}.`);
  }
}

export function isCall(part: AssistantPart): part is ToolCallPart {
  return part.type === 'tool-call';
}
