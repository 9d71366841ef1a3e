/** An array as JSON. */

import type { Region } from '@strided/buffer/internal/transfer';
import {
  type DType,
  describe,
  dtype as dtypeOf,
  extentsOf,
  isObject,
  StridedError,
  StridedLayout,
} from '@strided/layout/internal';
import { regionOfNested } from './batch/nested.js';
import { isSameShape } from './compare.js';
import { toNested } from './elements.js';
import { checkFitsHeap } from './heap-cost.js';
import type { NestedValues, ViewJson } from './types.js';

/** Whether JSON has every value of the dtype as it is. */
function isPlain({ kind, itemsize, lanes }: DType): boolean {
  const isInteger = kind === 'int' || kind === 'uint';
  return kind === 'bool' || kind === 'text' || (isInteger && itemsize / lanes < 8);
}

/** Changes arrays and records in place. */
function asJson(value: unknown): unknown {
  if (typeof value === 'number') {
    if (Object.is(value, -0)) return '-0';
    return Number.isFinite(value) ? value : String(value);
  }
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object') return value;
  if (ArrayBuffer.isView(value)) return Array.from(value as Uint8Array);
  if (Array.isArray(value)) {
    for (let at = 0; at < value.length; at++) {
      const item = value[at];
      // Most items are ordinary numbers, which need no call.
      if (!(Number.isFinite(item) && item !== 0)) value[at] = asJson(item);
    }
    return value;
  }
  const parts = value as Record<string, unknown>;
  for (const key of Object.keys(parts)) parts[key] = asJson(parts[key]);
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
    data: (isPlain(dtype) ? values : asJson(values)) as NestedValues,
  };
}

/** The array that {@link jsonOf} described. */
export function regionOfJson(json: ViewJson): Region {
  if (!isObject(json) || json.data === undefined || !Array.isArray(json.shape)) {
    const message = `expected { dtype, shape, data }, as from toJSON(), got ${describe(json)}`;
    throw new StridedError('ERR_ARGUMENT', message);
  }
  const dtype = dtypeOf(json.dtype);
  const layout = StridedLayout.dense(json.shape, dtype.itemsize);
  const region = regionOfNested(json.data, dtype);
  const [shape, found] = [extentsOf(layout), extentsOf(region.layout)];
  // Lists cannot show the axes that follow an empty one.
  if (isSameShape(found, layout.volume === 0 ? shape.slice(0, shape.indexOf(0) + 1) : shape))
    return { ...region, layout };
  const message = `the data has shape ${describe(found)}, but the JSON says ${describe(shape)}`;
  throw new StridedError('ERR_LAYOUT', message);
}
