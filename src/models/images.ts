import { ToolbayError } from '../errors.js';
import { contentParts, type ResultPart, resultParts } from '../formats/result.js';
import type { ModelMessage } from './model.js';

// No provider takes more kinds of image.
const WIDEST = 'openai';

/** The provider will not take an image that the request holds. */
export class ImageRefusal extends ToolbayError {}

/** The text and images of a result, or of a question that is not plain text. */
export function partsOf(message: ModelMessage): ResultPart[] {
  if (message.role === 'tool') return resultParts(message.result, WIDEST);
  return message.role === 'user' && typeof message.content !== 'string' ? contentParts(message.content, WIDEST) : [];
}

export function hasImage(message: ModelMessage): boolean {
  return partsOf(message).some(({ type }) => type === 'image');
}
