import { isObject } from '../json.js';
import { subschemasOf } from './subschemas.js';

/** Whether subschemas nest more than `levels` deep. The root is the first level; references are not followed. */
export function exceedsDepth(schema: unknown, levels: number): boolean {
  let layer = isObject(schema) ? [schema] : [];
  for (let level = 1; layer.length > 0; level++) {
    if (level > levels) return true;
    layer = layer.flatMap(subschemasOf);
  }
  return false;
}
