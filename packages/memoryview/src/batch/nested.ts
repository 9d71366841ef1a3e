/** Makes an array of nested lists. */

import { storageOverArray } from '@strided/buffer/internal/memory';
import type { Region } from '@strided/buffer/internal/transfer';
import {
  charactersIn,
  type DType,
  describe,
  dtype as dtypeOf,
  dtypeOfTypedArray,
  isObject,
  MAX_AXES,
  newBytes,
  StridedError,
  StridedLayout,
  writeElement,
} from '@strided/layout/internal';
import { hasRowWriter, rowWriter } from './rows.js';

/** Whether `value` is an array or a typed array. */
export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || dtypeOfTypedArray(value) !== undefined;
}

/** The lengths along the first items, and the element there, unless a list is empty. */
function outlineOf(values: unknown): [shape: number[], first: unknown] {
  const shape: number[] = [];
  let first = values;
  while (isList(first)) {
    if (shape.push(first.length) > MAX_AXES + 1) {
      throw new StridedError(
        'ERR_LAYOUT',
        `lists nest more than ${MAX_AXES} deep; does one hold itself?`,
      );
    }
    first = first[0];
  }
  return [shape, first];
}

/** The characters in the longest string; NaN if any element is a number. */
function longestText(values: unknown, shape: readonly number[], axis = 0): number {
  if (typeof values === 'number') return Number.NaN;
  if (axis === shape.length) return typeof values === 'string' ? charactersIn(values) : 0;
  // Ragged lists are reported as they are written.
  if (!isList(values) || values.length !== shape[axis]) return 0;
  let longest = 0;
  for (let at = 0; at < values.length; at++) {
    if (at === 0 || values[at] !== values[at - 1])
      longest = Math.max(longest, longestText(values[at], shape, axis + 1));
  }
  return longest;
}

/** The dtype that the first element asks for, wide enough for every string; `undefined` if there is none. */
export function defaultDTypeOf(values: unknown): DType | undefined {
  const [shape, first] = outlineOf(values);
  if (first === undefined) return undefined;
  if (isObject(first) && 're' in first) return dtypeOf('complex128');
  if (typeof first === 'string') {
    const longest = longestText(values, shape);
    // Among numbers, a string such as 'NaN' is one too.
    return dtypeOf(Number.isNaN(longest) ? 'float64' : `<U${Math.max(longest, 1)}`);
  }
  return dtypeOf(
    typeof first === 'bigint' ? 'int64' : typeof first === 'boolean' ? 'bool' : 'float64',
  );
}

/** The numbers that JSON lacks, as `toJSON` writes them. */
const SPECIAL_FLOATS: readonly unknown[] = ['NaN', 'Infinity', '-Infinity', '-0'];

function floatFromJson(value: unknown): unknown {
  return SPECIAL_FLOATS.includes(value) ? Number(value) : value;
}

/** Undoes what `toJSON` does to an element. */
function fromJson(dtype: DType, value: unknown, depth = 0): unknown {
  const { kind, fields, itemsize, lanes } = dtype;
  if (typeof value === 'string' && kind !== 'text') {
    if (kind === 'float' || kind === 'complex') return floatFromJson(value);
    return itemsize / lanes === 8 && /^-?\d{1,20}$/.test(value) ? BigInt(value) : value;
  }
  if (Array.isArray(value)) {
    const isBytes =
      kind === 'opaque' &&
      value.length === itemsize &&
      value.every((byte) => Number.isInteger(byte) && byte >= 0 && byte < 256);
    if (isBytes) return Uint8Array.from(value);
    return depth > MAX_AXES ? value : value.map((item) => fromJson(dtype, item, depth + 1));
  }
  if (!isObject(value)) return value;
  if (kind === 'complex' && 're' in value)
    return { re: floatFromJson(value.re), im: floatFromJson(value.im) };
  if (fields === null) return value;
  return Object.fromEntries(
    fields.map(({ name, dtype: type }) => [name, fromJson(type, value[name])]),
  );
}

/** A bigint or a boolean as the number that `dtype` takes, where that is another way to write it. */
function asNumber({ kind, itemsize }: DType, value: unknown, isCast: boolean): unknown {
  if (typeof value === 'boolean') return isCast ? Number(value) : value;
  if (typeof value !== 'bigint') return value;
  const isExact = kind === 'int' || kind === 'uint' ? itemsize < 8 : kind === 'bool';
  return isExact || (isCast && kind === 'float') ? Number(value) : value;
}

/**
 * The values in JavaScript's memory. Each must fit the dtype, apart from rounding to a float. In a
 * cast, booleans count as numbers too, and bigints as floats.
 */
export function regionOfNested(values: unknown, dtype: DType, isCast = false): Region {
  const [shape] = outlineOf(values);
  // The innermost list of a vector or of opaque bytes is one element.
  if ((dtype.lanes > 1 || dtype.kind === 'opaque') && shape.at(-1) !== 0) shape.pop();
  const { itemsize } = dtype;
  const layout = StridedLayout.dense(shape, itemsize);
  const bytes = newBytes(layout.volume * itemsize);
  const data = new DataView(bytes.buffer);
  const writeRow = hasRowWriter(dtype) ? rowWriter(dtype, bytes.buffer, layout.volume) : undefined;
  const index: number[] = [];
  let written = 0;

  const ragged = (found: unknown): StridedError => {
    const what = isList(found) ? `a list of ${found.length}` : describe(found);
    const message = `the lists are ragged: ${what} at ${describe(index)} does not fit shape ${describe(shape)}; stack() them with { pad: {} }`;
    return new StridedError('ERR_LAYOUT', message);
  };
  const writeOne = (value: unknown): void => {
    if (isList(value) && dtype.lanes === 1 && dtype.kind !== 'opaque' && dtype.fields === null)
      throw ragged(value);
    try {
      writeElement(
        dtype,
        data,
        itemsize * written++,
        fromJson(dtype, asNumber(dtype, value, isCast)),
      );
    } catch (error) {
      const { code, message } = error as StridedError;
      throw error instanceof StridedError
        ? new StridedError(code, `at ${describe(index)}: ${message}`)
        : error;
    }
  };
  const visit = (list: unknown, axis: number): void => {
    const length = shape[axis];
    if (!isList(list) || list.length !== length) throw ragged(list);
    const isLast = axis === shape.length - 1;
    if (isLast && writeRow?.(list, length, written)) {
      written += length;
      return;
    }
    for (let at = 0; at < length; at++) {
      index[axis] = at;
      if (isLast) writeOne(list[at]);
      // With no elements there may be any number of lists, which must then be the same few.
      else if (bytes.length > 0 || at === 0 || list[at] !== list[at - 1]) visit(list[at], axis + 1);
    }
    index.length = axis;
  };

  if (shape.length === 0) writeOne(values);
  else visit(values, 0);
  return { storage: storageOverArray(bytes, bytes.length), layout, dtype, readonly: false };
}
