/** What `JSON.stringify` makes of a proxy. */

import { typeChecks } from '@strided/buffer/internal/memory';
import type { Bridge } from '../values/bridge.js';
import { isPlainObject } from '../values/markers.js';
import type { Reference } from '../values/reference.js';

/** The result of `toJs`, with the types that JSON would drop or refuse replaced. */
export function jsonOf(bridge: Bridge, reference: Reference): unknown {
  return asJson(bridge.evaluateDeep(reference.expression));
}

function asJson(value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object' || value === null) return value;
  if (isPlainObject(value)) return objectOf(Object.entries(value));
  if (typeChecks().isMap(value)) return objectOf([...value]);
  return Array.from(value as Iterable<unknown>, asJson);
}

function objectOf(entries: [unknown, unknown][]): object {
  return Object.fromEntries(entries.map(([key, item]) => [String(key), asJson(item)]));
}
