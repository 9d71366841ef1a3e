/** Reads the JSON of a header or an index. */

import { messageOf, type Steps } from '@strided/layout/internal';
import { malformed, quoted } from '../errors.js';
import { bytesAt, type Input } from '../input.js';
import { checkDirectory } from '../limits.js';

/** JSON comes to at most 28 times its length, as in `[[[[`, and the other half of the heap covers the rest. */
const HEAP_PER_BYTE = 16;

/** Whether a parsed value is an object. */
export function isJsonObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The object in the `length` bytes at `position`. `place` says where that is, in errors. */
export function* readObject(
  source: Input,
  position: number,
  length: number,
  place: string,
  parse: (text: string) => unknown = JSON.parse,
): Steps<Record<string, unknown>> {
  const { label } = source;
  checkDirectory(source, position, length, place, HEAP_PER_BYTE);
  const bytes = yield* bytesAt(source, position, length, 'its header');
  let parsed: unknown;
  try {
    parsed = parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (error) {
    throw malformed(label, place, `it is not JSON in UTF-8: ${quoted(messageOf(error))}`);
  }
  if (isJsonObject(parsed)) return parsed;
  throw malformed(label, place, 'expected a JSON object');
}
