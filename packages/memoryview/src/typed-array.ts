/** Shows an array's elements as a typed array. */

import { type Alias, aliasOf, borrowAlias } from '@strided/buffer/internal/exchange';
import { copyRegion, gather, type Region } from '@strided/buffer/internal/transfer';
import {
  booleanOption,
  checkedOptions,
  type DType,
  describe,
  dtype as dtypeOf,
  type ErrorCode,
  isObject,
  nativeOrderOf,
  realScalarOf,
  StridedError,
  type TypedArray,
  type TypedArrayType,
  typedArrayTypeOf,
} from '@strided/layout/internal';
import { scratchRegion } from './convert.js';
import { plan } from './copy.js';
import { BORROW_OPTIONS, TYPED_ARRAY_OPTIONS } from './options.js';
import type { TypedArrayOptions } from './types.js';

/** Why the memory cannot be aliased, and what to do about it. */
type Obstacle = [code: ErrorCode, text: string];

const FORBIDDEN: Obstacle = [
  'ERR_UNAVAILABLE',
  'this runtime forbids external ArrayBuffers; let toTypedArray() copy',
];

function noTypedArray(dtype: DType, real: string, bits: number): StridedError {
  const wide = dtype.kind === 'complex' ? 'complex64' : 'float32';
  const values = dtype.lanes > 1 ? 'toArray()' : `toTypedArray({ dtype: '${wide}' })`;
  const lack =
    real === 'float16' ? 'this runtime has no Float16Array' : `no typed array holds ${real}`;
  return new StridedError(
    'ERR_DTYPE',
    `cannot show ${dtype} as a typed array, since ${lack}; use ${values} for the values, or ` +
      `view({ dtype: 'uint${Math.max(bits, 8)}' }) for the bits`,
  );
}

/** The typed array that reads the dtype's values, in native order. Where there are no numbers, it has bytes. */
function valueArrayTypeOf(dtype: DType): TypedArrayType {
  const real = realScalarOf(dtype);
  if (real === null || (real.format === null && real.bits >= 8)) return typedArrayTypeOf(dtype);
  const { Float16Array } = globalThis as { Float16Array?: TypedArrayType };
  if (real.name === 'float16' && Float16Array !== undefined) return Float16Array;
  throw noTypedArray(dtype, real.name, real.bits);
}

function needsCast(from: DType, to: DType): Obstacle {
  return ['ERR_DTYPE', `${from} must be converted to ${to}; let toTypedArray() copy`];
}

function obstacleOf(region: Region, allowsReadonly: boolean): Obstacle | null {
  const { storage, layout, dtype } = region;
  if (!storage.isHostAccessible) {
    return [
      'ERR_DEVICE',
      `the host cannot reach ${storage.place} memory; copy it to the host first`,
    ];
  }
  if (dtype.isByteSwapped) return needsCast(dtype, nativeOrderOf(dtype));
  if (!layout.isContiguousC) {
    const strides = describe(layout.stridesInBytes);
    return ['ERR_LAYOUT', `byte strides ${strides} are not C-contiguous; call contiguous() first`];
  }
  const alignment = typedArrayTypeOf(dtype).BYTES_PER_ELEMENT;
  const base = storage.array === null ? Number(storage.address & 63n) : storage.array.byteOffset;
  if ((base + layout.sliceOffsetInBytes) % alignment !== 0) {
    return ['ERR_LAYOUT', `it is not aligned to ${alignment} bytes; call copy() first`];
  }
  if (region.readonly && !allowsReadonly) {
    return ['ERR_READONLY', 'it is read-only; pass { copy: false } if you will only read it'];
  }
  return null;
}

function refusal({ layout }: Region, [code, text]: Obstacle): StridedError {
  return new StridedError(
    code,
    `cannot alias shape ${describe(layout.shape)} as a typed array: ${text}`,
  );
}

function arrayOver(
  { layout }: Region,
  type: TypedArrayType,
  { buffer, byteOffset }: Alias,
): TypedArray {
  return new type(buffer, byteOffset, (layout.volume * layout.itemsize) / type.BYTES_PER_ELEMENT);
}

/** The elements in C order and native byte order: an alias where that is possible and safe, else a copy. */
export function toTypedArray(region: Region, options?: TypedArrayOptions): TypedArray {
  const given = checkedOptions(options, TYPED_ARRAY_OPTIONS);
  const copy = booleanOption('copy', given.copy);
  const { storage, layout, readonly } = region;
  const size = layout.volume * layout.itemsize;
  const dtype = nativeOrderOf(given.dtype === undefined ? region.dtype : dtypeOf(given.dtype));
  storage.check();
  const type = valueArrayTypeOf(dtype);
  if (!dtype.equals(region.dtype)) {
    if (copy === false && size > 0) throw refusal(region, needsCast(region.dtype, dtype));
    const [dst, buffer] = scratchRegion(layout.shape, dtype);
    copyRegion(...plan(dst, region, {}, true));
    return arrayOver(dst, type, { buffer, byteOffset: 0 });
  }
  if (copy !== true && size > 0) {
    const obstacle = obstacleOf(region, copy === false);
    const alias = obstacle ? null : aliasOf(storage, layout.sliceOffsetInBytes, size, readonly);
    if (alias !== null) return arrayOver(region, type, alias);
    if (copy === false) throw refusal(region, obstacle ?? FORBIDDEN);
  }
  return arrayOver(region, type, { buffer: gather(region), byteOffset: 0 });
}

function notSynchronous(): StridedError {
  return new StridedError(
    'ERR_ARGUMENT',
    'a borrowed array ends when its callback returns, so that cannot return a promise; use ' +
      'toTypedArray() for asynchronous work',
  );
}

/** Lends an alias to `use`. */
export function borrow<T>(
  region: Region,
  use: (array: TypedArray) => T,
  options?: { copy?: false },
): T {
  const copy = booleanOption('copy', checkedOptions(options, BORROW_OPTIONS).copy);
  if (typeof use !== 'function' || copy === true) {
    const message = `borrow() takes a function, and never copies; got ${describe(use)}, copy ${copy}`;
    throw new StridedError('ERR_ARGUMENT', message);
  }
  if (Object.prototype.toString.call(use) === '[object AsyncFunction]') throw notSynchronous();
  const { storage, layout, readonly } = region;
  const size = layout.volume * layout.itemsize;
  const type = valueArrayTypeOf(region.dtype);
  const run = (alias: Alias | null): T => {
    if (alias === null) throw refusal(region, FORBIDDEN);
    const result = use(arrayOver(region, type, alias));
    if (isObject(result) && typeof result.then === 'function') throw notSynchronous();
    return result;
  };
  storage.check();
  if (size === 0) return run({ buffer: new ArrayBuffer(0), byteOffset: 0 });
  const obstacle = obstacleOf(region, copy === false);
  if (obstacle !== null) throw refusal(region, obstacle);
  return borrowAlias(storage, layout.sliceOffsetInBytes, size, readonly, run);
}
