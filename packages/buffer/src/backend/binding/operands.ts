/** Operands and tensors, written to and read from the scratch array. */

import {
  byteStridesOf,
  dlpackTypeOf,
  dtypeFromDLPack,
  extentsOf,
  type StridedLayout,
  trustedLayout,
} from '@strided/layout/internal';
import type { AllocationRef, Imported, Operand } from '../contract.js';
import { asSmallInteger } from '../small-integer.js';
import { addon, scratch } from './addon.js';
import * as Slot from './generated/scratch.js';
import { unpackSpace } from './space.js';

/** A reference is the addon's handle. The two types differ only so that the runtime cannot tell. */
export const handleOf = (reference: AllocationRef): number => reference as unknown as number;

/** The reverse of {@link handleOf}. */
export const referenceOf = (handle: number): AllocationRef => handle as unknown as AllocationRef;

/** Writes operand 0 or 1. */
export function writeOperand(index: number, operand: Operand): void {
  writeOperandAt(scratch, index * Slot.OPERAND_LENGTH, operand);
}

/** The slots that an operand takes in a list. */
export function lengthOfOperand({ layout }: Operand): number {
  return Slot.AXES + 2 * layout.ndim;
}

/** Writes an operand from slot `start`, and gives the slot after it. */
export function writeOperandAt(
  slots: Float64Array,
  start: number,
  { storage, layout }: Operand,
): number {
  const shape = extentsOf(layout);
  const strides = byteStridesOf(layout);
  slots[start + Slot.HANDLE] = storage.reference === null ? 0 : handleOf(storage.reference);
  slots[start + Slot.OFFSET] = storage.base + layout.sliceOffsetInBytes;
  slots[start + Slot.ITEMSIZE] = layout.itemsize;
  slots[start + Slot.NDIM] = shape.length;
  let at = start + Slot.AXES;
  for (let axis = 0; axis < shape.length; axis++) {
    slots[at++] = shape[axis];
    slots[at++] = strides[axis];
  }
  return at;
}

/** Writes operand 0, with its dtype and read-only flag. */
export function writeTensor(tensor: Operand, isMovable: boolean): void {
  const type = dlpackTypeOf(tensor.dtype);
  writeOperand(0, tensor);
  scratch[Slot.TYPE_CODE] = type === null ? -1 : type.code;
  scratch[Slot.TYPE_BITS] = type === null ? 0 : type.bits;
  scratch[Slot.TYPE_LANES] = type === null ? 0 : type.lanes;
  scratch[Slot.READONLY] = tensor.readonly ? 1 : 0;
  scratch[Slot.IS_MOVABLE] = isMovable ? 1 : 0;
}

/** The last layout imported with each number of axes. Frames and batches keep their shape, and layouts never change. */
const lastLayouts: (StridedLayout | undefined)[] = [];

function isInScratch(layout: StridedLayout): boolean {
  const slots = scratch;
  const shape = extentsOf(layout);
  const strides = byteStridesOf(layout);
  for (let axis = 0, at = Slot.AXES; axis < shape.length; axis++, at += 2) {
    if (shape[axis] !== slots[at] || strides[axis] !== slots[at + 1]) return false;
  }
  return (
    layout.itemsize === slots[Slot.ITEMSIZE] && layout.sliceOffsetInBytes === slots[Slot.OFFSET]
  );
}

function readLayout(): StridedLayout {
  const ndim = scratch[Slot.NDIM] | 0;
  const last = lastLayouts[ndim];
  if (last !== undefined && isInScratch(last)) return last;
  const layout = newLayout(ndim);
  lastLayouts[ndim] = layout;
  return layout;
}

function newLayout(ndim: number): StridedLayout {
  const slots = scratch;
  const shape = new Array<number>(ndim);
  const strides = new Array<number>(ndim);
  for (let axis = 0, at = Slot.AXES; axis < ndim; axis++) {
    shape[axis] = asSmallInteger(slots[at++]);
    strides[axis] = asSmallInteger(slots[at++]);
  }
  const itemsize = asSmallInteger(slots[Slot.ITEMSIZE]);
  return trustedLayout(shape, strides, itemsize, asSmallInteger(slots[Slot.OFFSET]));
}

/** The tensor that the addon has validated and left. `handle` is released if its dtype is unknown. */
export function readImported(handle: number): Imported {
  const slots = scratch;
  try {
    return {
      reference: referenceOf(handle),
      size: asSmallInteger(slots[Slot.SIZE]),
      space: unpackSpace(slots[Slot.SPACE] | 0),
      layout: readLayout(),
      dtype: dtypeFromDLPack(
        slots[Slot.TYPE_CODE] | 0,
        slots[Slot.TYPE_BITS] | 0,
        slots[Slot.TYPE_LANES] | 0,
      ),
      readonly: slots[Slot.READONLY] === 1,
    };
  } catch (error) {
    addon.release(handle);
    throw error;
  }
}
