/** Parses the JSON of a header or an index, once it is known to fit the limits and the heap. */

import { fitsHeap } from '@strided/buffer/internal/memory';
import { messageOf } from '@strided/layout/internal';
import { malformed, pastLimit, quoted } from '../errors.js';
import { DEEPEST_NESTING, MOST_TENSORS } from '../limits.js';

/** Bytes of heap for a value, and for what is built from it. */
const VALUE_COST = 24;
const CONTAINER_COST = 120;
const KEY_COST = 80;

function checkSize(text: string, label: string, place: string): void {
  // The keys of each object that is open.
  const keys: number[] = [];
  let cost = 2 * text.length;
  for (let at = 0; at < text.length; at++) {
    const mark = text[at];
    if (mark === '"') {
      while (++at < text.length && text[at] !== '"') if (text[at] === '\\') at++;
    } else if (mark === '{' || mark === '[') {
      cost += CONTAINER_COST;
      if (keys.push(0) > DEEPEST_NESTING)
        throw pastLimit(label, place, `${DEEPEST_NESTING} nested brackets`);
    } else if (mark === '}' || mark === ']') keys.pop();
    else if (mark === ',') cost += VALUE_COST;
    else if (mark === ':' && keys.length > 0) {
      const count = ++keys[keys.length - 1];
      if (count > 3) cost += KEY_COST;
      // One more may be the metadata.
      if (count > MOST_TENSORS + 1) throw pastLimit(label, place, `${MOST_TENSORS} tensors`);
    }
  }
  if (!fitsHeap(cost)) throw pastLimit(label, place, 'half the free heap');
}

/** Whether a parsed value is an object. */
export function isJsonObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The object that `text` holds. */
export function parseObject(text: string, label: string, place: string): Record<string, unknown> {
  checkSize(text, label, place);
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch (error) {
    throw malformed(label, place, `it is not JSON: ${quoted(messageOf(error))}`);
  }
  if (isJsonObject(parsed)) return parsed;
  throw malformed(label, place, 'expected a JSON object');
}
