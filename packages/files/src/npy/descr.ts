/** The dtype that a .npy header's `descr` names. */

import {
  type DType,
  type DTypeLike,
  dtype as dtypeOf,
  messageOf,
  StridedError,
} from '@strided/layout/internal';
import { malformed } from '../errors.js';
import type { Literal } from './literal.js';

/** NumPy's one-letter codes and C names, which other writers use, as on 64-bit Linux. */
const SPELLINGS: Record<string, string[]> = {
  b1: ['?', 'bool_'],
  i1: ['b', 'byte'],
  u1: ['B', 'ubyte'],
  i2: ['h', 'short'],
  u2: ['H', 'ushort'],
  i4: ['i', 'intc'],
  u4: ['I', 'uintc'],
  i8: ['l', 'q', 'n', 'p', 'int', 'int_', 'intp', 'long', 'longlong'],
  u8: ['L', 'Q', 'N', 'P', 'uint', 'uintp', 'ulong', 'ulonglong'],
  f2: ['e', 'half'],
  f4: ['f', 'single'],
  f8: ['d', 'float', 'double'],
  f16: ['g', 'longdouble', 'float128'],
  c8: ['F', 'csingle'],
  c16: ['D', 'complex', 'cdouble'],
  c32: ['G', 'clongdouble', 'complex256'],
  S0: ['S'],
  S1: ['c'],
  U0: ['U'],
  V0: ['V'],
  M8: ['M', 'datetime64'],
  m8: ['m', 'timedelta64'],
  O: ['object', 'O4', 'O8'],
};

function typestrOf(text: string, label: string): string {
  const [, order, name, unit] = /^([<>|=]?)([^[]*)(.*)$/s.exec(text) as string[];
  const type =
    Object.keys(SPELLINGS).find((each) => SPELLINGS[each].includes(name)) ??
    name.replace(/^a(?=\d)/, 'S');
  if (type !== 'O') return `${order}${type}${unit}`;
  throw new StridedError(
    'ERR_DTYPE',
    `${label} is an object array, of pickled Python objects, which are never loaded; save numbers or fixed-width strings instead`,
  );
}

/** A type is a string, a list of fields, or a type that is paired with a shape or with metadata. */
function respelt(type: Literal | undefined, label: string): unknown {
  if (typeof type === 'string') return typestrOf(type, label);
  if (!Array.isArray(type)) return type;
  const isField = (item: Literal): item is Literal[] =>
    Array.isArray(item) && item.length > 1 && typeof item[1] !== 'number';
  if (!type.every(isField)) return type.with(0, respelt(type[0], label) as Literal);
  return type.map((field) => field.with(1, respelt(field[1], label) as Literal));
}

/** It takes the spellings that NumPy reads, and refuses Python objects. */
export function dtypeOfDescr(label: string, descr: Literal | undefined): DType {
  const spec = respelt(descr, label);
  try {
    return dtypeOf(spec as DTypeLike);
  } catch (cause) {
    throw malformed(label, "in its header's descr", messageOf(cause));
  }
}
