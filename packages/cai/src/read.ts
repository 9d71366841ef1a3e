/** Validates the dict of either interface. */

import type { StreamLike } from '@strided/buffer';
import { protocolStream } from '@strided/buffer/internal/memory';
import {
  type DType,
  describe,
  dtypeFromInterface,
  endByteOf,
  isObject,
  StridedError,
  StridedLayout,
  startByteOf,
} from '@strided/layout/internal';

/** What an interface dict says. */
export interface InterfaceContents {
  /** The address of element zero; `null` when `data` is no address. */
  address: bigint | null;
  /** Its offset counts from the lowest byte addressed. */
  layout: StridedLayout;
  dtype: DType;
  readonly: boolean;
  /** The bytes from the lowest addressed to the highest. */
  size: number;
  /** The producer's stream; `null` if it names none. */
  stream: bigint | null;
}

/** The error for an entry that breaks the protocol. */
export function malformed(key: string, expected: string, value: unknown): StridedError {
  const message = `an array interface's ${key} must be ${expected}, got ${describe(value)}`;
  return new StridedError('ERR_PROTOCOL', message);
}

function isAbsent(value: unknown): value is null | undefined {
  return value === undefined || value === null;
}

function readLayout(shape: unknown, strides: unknown, itemsize: number): StridedLayout {
  if (!Array.isArray(shape)) throw malformed('shape', 'an array of integers', shape);
  if (isAbsent(strides)) return StridedLayout.dense(shape, itemsize);
  if (!Array.isArray(strides)) throw malformed('strides', 'an array of byte counts', strides);
  const layout = StridedLayout.fromBytes(shape, strides, itemsize);
  const below = 0 - startByteOf(layout);
  return StridedLayout.fromBytes(layout.shape, layout.stridesInBytes, itemsize, below);
}

function readAddress(data: unknown[], layout: StridedLayout): bigint {
  // Old producers send None, or a live pointer, for an empty array.
  const given = isAbsent(data[0]) && layout.volume === 0 ? 0n : data[0];
  const address = Number.isSafeInteger(given) ? BigInt(given as number) : given;
  const isFlag = typeof data[1] === 'boolean' || data[1] === 0 || data[1] === 1;
  if (typeof address !== 'bigint' || !isFlag || data.length !== 2) {
    throw malformed('data', '[address, readonly]', data);
  }
  const start = address - BigInt(layout.sliceOffsetInBytes);
  if (start < (layout.volume === 0 ? 0n : 1n) || start + BigInt(endByteOf(layout)) >= 2n ** 64n) {
    throw malformed('address', `one at which shape ${describe(layout.shape)} can lie`, address);
  }
  return address;
}

function readStream(stream: unknown): bigint | null {
  if (isAbsent(stream)) return null;
  const isNumber = typeof stream === 'bigint' || Number.isSafeInteger(stream);
  if (isNumber ? (stream as number) < 0 : !isObject(stream)) {
    throw malformed('stream', 'null, 1 (legacy), 2 (per-thread) or a handle', stream);
  }
  return protocolStream(stream as StreamLike)?.handle ?? null;
}

/**
 * Validates a dict of either interface, for code that holds the memory in its own way.
 *
 * @throws `ERR_PROTOCOL` if it is malformed, or has a mask.
 * @example
 * ```ts
 * const dict = { shape: [2, 3], typestr: '<f4', data: [4096n, false], version: 3 };
 * console.log(readInterface(dict).dtype.name); // float32
 * ```
 */
export function readInterface(dict: unknown): InterfaceContents {
  if (!isObject(dict)) throw malformed('value', 'an object', dict);
  const { shape, typestr, descr, data, strides, version, mask, stream } = dict;
  if (!Number.isInteger(version) || (version as number) < 0) {
    throw malformed('version', 'a whole number', version);
  }
  if (!isAbsent(mask)) {
    throw new StridedError(
      'ERR_PROTOCOL',
      'masked arrays are not supported; fill the masked elements',
    );
  }
  if (typeof typestr !== 'string') throw malformed('typestr', "a string such as '<f4'", typestr);
  const dtype = dtypeFromInterface(typestr, descr ?? undefined);
  const layout = readLayout(shape, strides, dtype.itemsize);
  const pair = Array.isArray(data) ? data.slice(0, 3) : null;
  return {
    address: pair && readAddress(pair, layout),
    layout,
    dtype,
    readonly: Boolean(pair?.[1]),
    size: endByteOf(layout),
    stream: readStream(stream),
  };
}

/** The dict that `source` shows under `key`. A bare dict stands for itself. */
export function dictOf(source: unknown, key: string): Record<PropertyKey, unknown> {
  const dict = isObject(source) ? (source[key] ?? ('typestr' in source ? source : null)) : null;
  if (isObject(dict)) return dict;
  throw new StridedError(
    isObject(source) ? 'ERR_PROTOCOL' : 'ERR_ARGUMENT',
    `expected an object with ${key}, got ${describe(source)}`,
  );
}
