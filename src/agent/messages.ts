import type { ModelMessage } from '../models/model.js';
import type { Tool } from '../tool.js';

/** What the model is given from here on. One opens each conversation, and another follows when that changes. */
export interface SetupMessage {
  role: 'setup';
  /** The version of the conversation's format. */
  version: 1;
  /** The system prompt as sent, with the servers' instructions. */
  system?: string;
  tools: Tool[];
}

/** In requests, stands in for everything that was said before it. */
export interface SummaryMessage {
  role: 'summary';
  text: string;
}

/** One entry of a conversation. Plain JSON; append to a conversation, but never change a message in it. */
export type Message = SetupMessage | SummaryMessage | ModelMessage;
