/** Shows an array's elements as a typed array. */

import { type Alias, aliasOf, borrowAlias } from '@strided/buffer/internal/exchange';
import { gather, type Region } from '@strided/buffer/internal/transfer';
import {
  booleanOption,
  checkedOptions,
  describe,
  type ErrorCode,
  isObject,
  optionNames,
  StridedError,
  type TypedArray,
  typedArrayTypeOf,
} from '@strided/layout/internal';

const COPY_OPTION = /* @__PURE__ */ optionNames<{ copy?: boolean }>({ copy: true });

/** Why the memory cannot be aliased, and what to do about it. */
type Obstacle = [code: ErrorCode, text: string];

const FORBIDDEN: Obstacle = [
  'ERR_UNAVAILABLE',
  'this runtime forbids external ArrayBuffers; let toTypedArray() copy',
];

function obstacleOf(region: Region, allowsReadonly: boolean): Obstacle | null {
  const { storage, layout, dtype } = region;
  if (!storage.isHostAccessible) {
    return [
      'ERR_DEVICE',
      `the host cannot reach ${storage.place} memory; copy it to the host first`,
    ];
  }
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

function arrayOver({ layout, dtype }: Region, { buffer, byteOffset }: Alias): TypedArray {
  const type = typedArrayTypeOf(dtype);
  return new type(buffer, byteOffset, (layout.volume * layout.itemsize) / type.BYTES_PER_ELEMENT);
}

/** The elements in C order: an alias where that is possible and safe, else a copy. */
export function toTypedArray(region: Region, options?: { copy?: boolean }): TypedArray {
  const copy = booleanOption('copy', checkedOptions(options, COPY_OPTION).copy);
  const { storage, layout, readonly } = region;
  const size = layout.volume * layout.itemsize;
  storage.check();
  if (copy !== true && size > 0) {
    const obstacle = obstacleOf(region, copy === false);
    const alias = obstacle ? null : aliasOf(storage, layout.sliceOffsetInBytes, size, readonly);
    if (alias !== null) return arrayOver(region, alias);
    if (copy === false) throw refusal(region, obstacle ?? FORBIDDEN);
  }
  return arrayOver(region, { buffer: gather(region), byteOffset: 0 });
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
  const copy = booleanOption('copy', checkedOptions(options, COPY_OPTION).copy);
  if (typeof use !== 'function' || copy === true) {
    const message = `borrow() takes a function, and never copies; got ${describe(use)}, copy ${copy}`;
    throw new StridedError('ERR_ARGUMENT', message);
  }
  if (Object.prototype.toString.call(use) === '[object AsyncFunction]') throw notSynchronous();
  const { storage, layout, readonly } = region;
  const size = layout.volume * layout.itemsize;
  const run = (alias: Alias | null): T => {
    if (alias === null) throw refusal(region, FORBIDDEN);
    const result = use(arrayOver(region, alias));
    if (isObject(result) && typeof result.then === 'function') throw notSynchronous();
    return result;
  };
  storage.check();
  if (size === 0) return run({ buffer: new ArrayBuffer(0), byteOffset: 0 });
  const obstacle = obstacleOf(region, copy === false);
  if (obstacle !== null) throw refusal(region, obstacle);
  return borrowAlias(storage, layout.sliceOffsetInBytes, size, readonly, run);
}
