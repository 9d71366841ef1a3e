/** Reads the header of a .npy file, or of a member of an archive. */

import {
  type DType,
  MAX_AXES,
  type Steps,
  type StridedError,
  StridedLayout,
} from '@strided/layout/internal';
import { cutShort, malformed, pastLimit, quoted } from '../errors.js';
import { isCounts, type Stored, sizeOf } from '../format.js';
import { dataOf } from '../input.js';
import { checkHeap, LONGEST_NPY_HEADER } from '../limits.js';
import { latin1, utf8 } from '../text.js';
import type { TensorInfo } from '../types.js';
import { dtypeOfDescr } from './descr.js';
import { type Literal, parseLiteral } from './literal.js';

/** The bytes of a .npy file, as far as its header needs them. */
export interface Npy {
  label: string;
  size: number;
  /** The first `length`, which are there. */
  start(length: number): Steps<Uint8Array>;
}

/** A header that has been checked against the size of its file. */
export interface NpyHeader extends Pick<Stored, 'info' | 'layout'> {
  isFortran: boolean;
  /** Its own size, which is where the data starts. */
  size: number;
}

/** The most heap that a byte of header can come to, as in `[[[[`. */
const HEAP_PER_BYTE = 64;

/** What is worth fetching of a header whose length is not known. It has nearly every one whole. */
export const USUAL_NPY_HEADER = 2 ** 9;

/** The first bytes of every array. */
export const NPY_SIGNATURE = '\x93NUMPY';

function* readDict({ label, size, start }: Npy): Steps<[dict: Literal, end: number]> {
  if (size < 10) throw cutShort(label, size, 'its header', 10);
  const first = yield* start(Math.min(size, 12));
  if (latin1(first.subarray(0, 6)) !== NPY_SIGNATURE)
    throw malformed(label, 'at byte 0', 'this is not a .npy file');
  const [major, minor] = first.subarray(6);
  if (major < 1 || major > 3 || minor !== 0) {
    throw malformed(
      label,
      'at byte 6',
      `version ${major}.${minor} of .npy is unknown; 1.0 to 3.0 are read`,
    );
  }
  const from = major === 1 ? 10 : 12;
  if (size < from) throw cutShort(label, size, 'its header', from);
  const length = major === 1 ? dataOf(first).getUint16(8, true) : dataOf(first).getUint32(8, true);
  if (from + length > size) throw cutShort(label, size, 'its header', from + length);
  if (length > LONGEST_NPY_HEADER)
    throw pastLimit(label, 'at byte 8', `${LONGEST_NPY_HEADER} bytes of header`);
  checkHeap(label, 'in its header', length * HEAP_PER_BYTE);
  const bytes = (yield* start(from + length)).subarray(from);
  const dict = parseLiteral(major === 3 ? utf8(bytes) : latin1(bytes), (at, cause) => {
    throw malformed(label, `at character ${at} of its header`, cause);
  });
  return [dict, from + length];
}

function infoOf(dtype: DType, shape: number[]): TensorInfo {
  const isTime = dtype.kind === 'date' || dtype.kind === 'duration';
  return isTime ? { dtype, shape, storedAs: dtype.name } : { dtype, shape };
}

/** The header. Bytes may follow the data, as when several arrays were saved to one file. */
export function* readNpyHeader(npy: Npy): Steps<NpyHeader> {
  const { label } = npy;
  const [dict, size] = yield* readDict(npy);
  const refuse = (cause: string): StridedError => malformed(label, 'in its header', cause);
  if (typeof dict !== 'object' || dict === null || Array.isArray(dict))
    throw refuse('expected a dict');
  const keys = ['descr', 'fortran_order', 'shape'];
  const odd =
    keys.find((key) => !dict.has(key)) ??
    [...dict.keys()].find((key) => !keys.includes(key as string));
  if (odd !== undefined)
    throw refuse(`the key ${quoted(String(odd))} is ${dict.has(odd) ? 'unknown' : 'missing'}`);
  const [descr, isFortran, shape] = keys.map((key) => dict.get(key));
  if (typeof isFortran !== 'boolean') throw refuse('fortran_order must be True or False');
  if (!isCounts(shape)) {
    throw refuse(`shape must be a tuple of up to ${MAX_AXES} integers from 0 to 2^53`);
  }
  const dtype = dtypeOfDescr(label, descr);
  const end = BigInt(size) + sizeOf(shape, dtype.itemsize);
  if (end > npy.size)
    throw cutShort(label, npy.size, `its ${dtype.name} data of shape [${shape.join(', ')}]`, end);
  try {
    const layout = StridedLayout.dense(shape, dtype.itemsize, isFortran ? 'F' : 'C');
    return { info: infoOf(dtype, shape), layout, isFortran, size };
  } catch (cause) {
    throw refuse((cause as Error).message);
  }
}
