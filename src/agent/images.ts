// An image that a provider refuses would fail every later request too, so the conversation goes on without it.

import { remember } from '../collections.js';
import { hasImage, partsOf } from '../models/images.js';
import type { ModelMessage } from '../models/model.js';

const NOTE = '[An image, which the model did not accept. It may be too large, or one too many.]';

const blinded = new WeakMap<ModelMessage, ModelMessage>();

/**
 * The positions of the messages that are to blame: the latest results if they have images, or else all that were sent
 * before. An image in the question itself is the user's to take out.
 */
export function refusedImagesIn(messages: readonly ModelMessage[]): number[] {
  const lastReply = messages.findLastIndex(({ role }) => role === 'assistant');
  const showing = [...messages.entries()].filter(([, message]) => hasImage(message));
  const latest = showing.filter(([position, { role }]) => position > lastReply && role === 'tool');
  return (latest.length > 0 ? latest : showing.filter(([position]) => position < lastReply)).map(
    ([position]) => position,
  );
}

export function withoutImages(message: ModelMessage): ModelMessage {
  return remember(blinded, message, () => {
    const text = partsOf(message)
      .map((part) => (part.type === 'text' ? part.text : NOTE))
      .join('\n');
    if (message.role !== 'tool') return { role: 'user', content: text };
    return { ...message, result: { content: [{ type: 'text', text }], text } };
  });
}
