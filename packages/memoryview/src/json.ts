/** An array as JSON. */

import type { Region } from '@strided/buffer/internal/transfer';
import { type DType, dtype as dtypeOf, extentsOf } from '@strided/layout/internal';
import { toNested } from './elements.js';
import { checkFitsHeap } from './heap-cost.js';
import type { NestedValues, ViewJson } from './types.js';

/** Whether the values have parts that JSON refuses or garbles. */
function needsChange({ kind, itemsize, lanes }: DType): boolean {
  return kind === 'record' || kind === 'opaque' || (kind !== 'float' && itemsize / lanes === 8);
}

/** Changes arrays and records in place. */
function asJson(value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object') return value;
  if (ArrayBuffer.isView(value)) return Array.from(value as Uint8Array);
  const parts = value as Record<string | number, unknown>;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(parts))
    parts[key] = asJson(parts[key]);
  return value;
}

/** The dtype, shape and nested values. */
export function jsonOf(region: Region): ViewJson {
  const { dtype, layout } = region;
  const shape = [...extentsOf(layout)];
  // Each byte may become a number.
  if (dtype.kind === 'record' || dtype.kind === 'opaque')
    checkFitsHeap([layout.volume, dtype.itemsize], dtypeOf('uint8'));
  const values = toNested(region);
  return {
    dtype: dtype.toJSON(),
    shape,
    data: (needsChange(dtype) ? asJson(values) : values) as NestedValues,
  };
}
