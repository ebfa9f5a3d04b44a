import { createParser } from 'eventsource-parser';
import { parseJson } from '../json.js';
import { headerOf, type Reply } from './exchange.js';
import { tooLarge } from './fault.js';

/** Where an event stream had got to, so that it can be resumed. */
export interface StreamPosition {
  lastEventId?: string;
  /** How long the server asks a client to wait before it reconnects. */
  retryMs?: number;
}

export function isEventStream(reply: Reply): boolean {
  return headerOf(reply, 'content-type')?.toLowerCase().includes('text/event-stream') ?? false;
}

export async function readText(reply: Reply, limit: number): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  await reply.read((chunk) => {
    size += chunk.length;
    if (size > limit) throw tooLarge('sent', limit);
    chunks.push(chunk);
  });
  return (chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks, size)).toString();
}

/** Reads an event stream to its end, and moves `position` along. */
export async function readEvents(
  reply: Reply,
  limit: number,
  position: StreamPosition,
  onEvent: (type: string, data: string) => void,
): Promise<void> {
  let ended = false;
  const parser = createParser({
    maxBufferSize: limit,
    onEvent: ({ id, event, data }) => {
      if (ended && parseJson(data) === undefined) return;
      if (data.length * 3 > limit && Buffer.byteLength(data) > limit) throw tooLarge('sent', limit);
      if (id) position.lastEventId = id;
      if (data) onEvent(event || 'message', data);
    },
    onRetry: (retryMs) => {
      position.retryMs = retryMs;
    },
    onError: ({ type }) => {
      if (type === 'max-buffer-size-exceeded') throw tooLarge('sent', limit);
    },
  });
  const decoder = new TextDecoder();
  await reply.read((chunk) => parser.feed(decoder.decode(chunk, { stream: true })));
  // Some servers leave out the blank line after their last event; it counts if it is whole.
  ended = true;
  parser.feed('\n\n');
}
