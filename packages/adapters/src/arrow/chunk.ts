/** Finds the dense array in one chunk of an Arrow vector. */

import { StridedError, type TypedArray } from '@strided/layout';
import { type Data, DataType } from 'apache-arrow';
import { type Copy, mustCopy } from '../common/arguments.js';
import { unpackBits } from './bits.js';

/** Values in C order. There may be padding after them. */
export interface Chunk {
  values: TypedArray;
  dtype: string;
  shape: number[];
  /** 1 for each value that is null, or lies in a list that is. */
  nulls?: Uint8Array;
}

/** The dtype of a type that has one number to a value. */
function dtypeOf(type: DataType): string | undefined {
  const bits = 8 * type.ArrayType.BYTES_PER_ELEMENT;
  if (DataType.isFloat(type)) return `float${bits}`;
  if (DataType.isInt(type)) return `${type.isSigned ? '' : 'u'}int${bits}`;
  const { isDate, isTime, isTimestamp, isDuration } = DataType;
  return [isDate, isTime, isTimestamp, isDuration].some((is) => is(type))
    ? `int${bits}`
    : undefined;
}

function unsupported(type: DataType): StridedError {
  let reason = 'only numbers, booleans, times and lists of them have one';
  if (DataType.isStruct(type)) reason = 'take one column with getChild(name)';
  else if (/Utf8/.test(`${type}`)) reason = 'strings vary in length, so read them with toArray()';
  else if (DataType.isDictionary(type)) reason = 'decode the dictionary first';
  return new StridedError('ERR_DTYPE', `Arrow's ${type} has no strided form; ${reason}`);
}

/** Where the first of a chunk's variable-size lists starts, and the one length that all have. */
function regularLists({ valueOffsets, length }: Data): [start: number, size: number] {
  if (length === 0) return [0, 0];
  const sizeOf = (row: number) => Number(valueOffsets[row + 1]) - Number(valueOffsets[row]);
  const size = sizeOf(0);
  for (let row = 1; row < length; row++) {
    if (sizeOf(row) === size) continue;
    const message = `the lists are ragged, with ${size} values in list 0 and ${sizeOf(row)} in list ${row}; pad them to one length`;
    throw new StridedError('ERR_LAYOUT', message);
  }
  return [Number(valueOffsets[0]), size];
}

/** A slice has moved all its buffers to its start already, but for those that hold bits. */
export function chunkOf(data: Data, copy: Copy, allowsNulls: boolean): Chunk {
  const { type, length, nullCount } = data;
  if (length === 0 || nullCount === 0) return valuesOf(data, copy, allowsNulls);
  if (!allowsNulls) {
    const message = `${nullCount} of ${length} ${type} values are null, which a strided array cannot express; give { nulls } a value for them, or filter them first`;
    throw new StridedError('ERR_DTYPE', message);
  }
  mustCopy(copy, 'ERR_DTYPE', `${nullCount} values are null`);
  const chunk = valuesOf(data, copy, allowsNulls);
  const each = chunk.shape.slice(1).reduce((size, extent) => size * extent, 1);
  const nulls = chunk.nulls ?? new Uint8Array(length * each);
  for (let row = 0; row < length; row++) {
    if (!data.getValid(row)) nulls.fill(1, row * each, (row + 1) * each);
  }
  return { ...chunk, nulls };
}

function valuesOf(data: Data, copy: Copy, allowsNulls: boolean): Chunk {
  const { type, length } = data;
  const isFixed = DataType.isFixedSizeList(type);
  if (isFixed || /^(Large)?List</.test(`${type}`)) {
    const [start, size] = isFixed ? [0, data.stride] : regularLists(data);
    const inner = chunkOf(data.children[0].slice(start, length * size), copy, allowsNulls);
    return { ...inner, shape: [length, size, ...inner.shape.slice(1)] };
  }
  if (DataType.isFixedSizeBinary(type)) {
    return { values: data.values, dtype: 'uint8', shape: [length, data.stride] };
  }
  if (DataType.isBool(type)) {
    if (length > 0) mustCopy(copy, 'ERR_DTYPE', 'Arrow packs booleans into bits');
    return { values: unpackBits(data.values, data.offset, length), dtype: 'bool', shape: [length] };
  }
  const dtype = dtypeOf(type);
  if (dtype === undefined) throw unsupported(type);
  return { values: data.values, dtype, shape: [length] };
}
