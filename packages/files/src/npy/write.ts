/** Writes an array as a .npy file. */

import { type Descr, type DType, descrOf, StridedError } from '@strided/layout/internal';
import { dataOf } from '../input.js';
import { LONGEST_NPY_HEADER } from '../limits.js';
import type { Content } from '../write/content.js';
import { type Savable, savableOf } from '../write/savable.js';

/** NumPy starts the data at a multiple of this. */
export const NPY_ALIGNMENT = 64;

/** As in NumPy, a header that is to grow has room for a first extent of this many digits. */
const GROWN_DIGITS = 21;

/** What a disk writes all at once, or not at all. */
export const SECTOR_BYTES = 512;

/** Throws unless a .npy header can name the dtype. `label` names the array. */
export function checkNameable(dtype: DType, label: string): void {
  for (const field of dtype.fields ?? []) checkNameable(field.dtype, label);
  if (dtype.kind === 'record' || dtype.kind === 'opaque' || dtype.typestr[1] !== 'V') return;
  throw new StridedError(
    'ERR_DTYPE',
    `cannot save ${label}, as .npy has no name for ${dtype.name}; use safetensors, or cast it to a dtype such as float32`,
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

/** With `grows`, the first extent has room to grow, within one sector. */
export function npyHeader(
  dtype: DType,
  isFortran: boolean,
  shape: readonly number[],
  grows = false,
): Uint8Array {
  const descr = descrLiteral(dtype.fields === null ? dtype.typestr : descrOf(dtype));
  let opening = `{'descr': ${descr}, 'fortran_order': ${isFortran ? 'True' : 'False'}, 'shape': `;
  const closing = `${tupleOf(shape)}, }${' '.repeat(grows ? GROWN_DIGITS - `${shape[0]}`.length : 0)}`;
  const isShort = opening.length + closing.length + NPY_ALIGNMENT * (grows ? 2 : 1) < 2 ** 16;
  const from = isShort ? 10 : 12;
  const left = SECTOR_BYTES - ((from + opening.length) % SECTOR_BYTES);
  if (grows && left <= GROWN_DIGITS) opening += ' '.repeat(left);
  const dict = opening + closing;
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
export function npyContent(array: Savable, label: string): Content {
  const { dtype, shape, view } = array;
  checkNameable(dtype, label);
  const isFortran = view?.layout.isContiguousF === true && !view.layout.isContiguousC;
  const inOrder = isFortran ? savableOf(view.permuted(shape.map((_, axis) => -1 - axis))) : array;
  return { header: npyHeader(dtype, isFortran, shape), arrays: [{ ...inOrder, dtype }] };
}
