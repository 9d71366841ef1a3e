/** Writes an array as a .npy file. */

import { type Descr, type DType, descrOf, StridedError } from '@strided/layout/internal';
import type { StridedMemoryView } from '@strided/memoryview';
import type { Content } from '../content.js';
import { LONGEST_NPY_HEADER } from '../limits.js';
import { dataOf } from '../source.js';

/** NumPy starts the data at a multiple of this. */
export const NPY_ALIGNMENT = 64;

function checkNameable(dtype: DType, label: string): void {
  for (const field of dtype.fields ?? []) checkNameable(field.dtype, label);
  if (dtype.kind === 'record' || dtype.kind === 'opaque' || dtype.typestr[1] !== 'V') return;
  throw new StridedError(
    'ERR_DTYPE',
    `cannot save ${label}, as .npy has no name for ${dtype.name}; use safetensors, or copy({ dtype }) it first`,
  );
}

/** A Python string, in ASCII, so that no header needs version 3. */
function literalOf(text: string): string {
  const escaped = (character: string): string => {
    const code = (character.codePointAt(0) as number).toString(16);
    return code.length > 4 ? `\\U${code.padStart(8, '0')}` : `\\u${code.padStart(4, '0')}`;
  };
  return `'${text.replace(/[^ -&(-[\]-~]/gu, escaped)}'`;
}

function tupleOf(items: readonly (string | number)[]): string {
  return items.length === 1 ? `(${items[0]},)` : `(${items.join(', ')})`;
}

function descrLiteral(descr: string | Descr): string {
  if (typeof descr === 'string') return literalOf(descr);
  const fields = descr.map(([name, type, shape]) =>
    tupleOf([literalOf(name), descrLiteral(type), ...(shape ? [tupleOf(shape)] : [])]),
  );
  return `[${fields.join(', ')}]`;
}

function headerOf(dtype: DType, isFortran: boolean, shape: readonly number[]): Uint8Array {
  const descr = descrLiteral(dtype.fields === null ? dtype.typestr : descrOf(dtype));
  const dict = `{'descr': ${descr}, 'fortran_order': ${isFortran ? 'True' : 'False'}, 'shape': ${tupleOf(shape)}, }`;
  const isShort = dict.length + NPY_ALIGNMENT < 2 ** 16;
  const from = isShort ? 10 : 12;
  const size = Math.ceil((from + dict.length + 1) / NPY_ALIGNMENT) * NPY_ALIGNMENT;
  if (size > LONGEST_NPY_HEADER) {
    throw new StridedError(
      'ERR_DTYPE',
      `this record's fields are past the limit of ${LONGEST_NPY_HEADER} bytes of .npy header`,
    );
  }
  const header = new TextEncoder().encode(
    `${' NUMPY'.padEnd(from)}${dict}`.padEnd(size - 1).concat('\n'),
  );
  header[0] = 0x93;
  header.set([isShort ? 1 : 2, 0], 6);
  if (isShort) dataOf(header).setUint16(8, size - from, true);
  else dataOf(header).setUint32(8, size - from, true);
  return header;
}

/** A Fortran-contiguous array keeps its order, as in NumPy, and any other is written in C order. */
export function npyContent(array: StridedMemoryView, label: string): Content {
  const { dtype, shape, layout } = array;
  checkNameable(dtype, label);
  const isFortran = layout.isContiguousF && !layout.isContiguousC;
  const view = isFortran ? array.permuted(shape.map((_, axis) => -1 - axis)) : array;
  return { header: headerOf(dtype, isFortran, shape), arrays: [{ view, dtype }] };
}
