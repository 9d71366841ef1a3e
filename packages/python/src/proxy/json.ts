/** What `JSON.stringify` makes of a proxy. */

import { typeChecks } from '@strided/buffer/internal/memory';
import { describe, StridedError } from '@strided/layout/internal';
import { type Encoded, helperCall } from '../addon/addon.js';
import * as helpers from '../generated/python-helper.js';
import type { Bridge } from '../values/bridge.js';
import { isPlainObject } from '../values/markers.js';
import { referenceOf } from '../values/reference.js';

/** The result of `toJs`, with what JSON would drop or refuse replaced. What has no form throws. */
export function jsonOf(bridge: Bridge, expression: Encoded): unknown {
  const value: unknown = bridge.evaluateDeep(expression);
  const reference = referenceOf(value);
  if (reference === undefined) return asJson(value);
  try {
    return jsonOf(bridge, helperCall(helpers.JSON_FORM, reference.expression));
  } finally {
    reference.release();
  }
}

/** Proxies and dates are left to their own `toJSON`. */
function asJson(value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'number') return Number.isFinite(value) ? value : String(value);
  if (typeof value !== 'object' || value === null || typeChecks().isDate(value)) return value;
  if (isPlainObject(value)) return objectOf(Object.entries(value));
  if (typeChecks().isMap(value)) return objectOf([...value]);
  return Array.from(value as Iterable<unknown>, asJson);
}

function objectOf(entries: [unknown, unknown][]): object {
  const items = new Map<string, unknown>();
  for (const [key, item] of entries) {
    const name = typeChecks().isDate(key) ? key.toJSON() : String(key);
    if (items.has(name)) {
      const message = `two keys of a mapping are both ${describe(name)} in JSON; make them differ as text`;
      throw new StridedError('ERR_ARGUMENT', message);
    }
    items.set(name, asJson(item));
  }
  return Object.fromEntries(items);
}
