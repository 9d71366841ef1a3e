/** Views and typed arrays as expressions for Python. */

import type { Tensor } from '@strided/buffer';
import { isAnyBuffer, regionOf } from '@strided/buffer/internal/api';
import { DLDeviceType, isBytes, lendRegion } from '@strided/buffer/internal/exchange';
import { byteStridesOf, classOfOtherCopy, descrOf, extentsOf } from '@strided/layout/internal';
import { StridedMemoryView, type TensorLike } from '@strided/memoryview';
import type { Encoded } from './addon.js';
import { LOAN } from './generated/python-tag.js';

/** Whether `value` goes to Python as a `strided.View`. */
export function isViewable(value: object): value is TensorLike {
  return (
    value instanceof StridedMemoryView ||
    isBytes(value) ||
    isAnyBuffer(value) ||
    classOfOtherCopy(value) === 'StridedMemoryView'
  );
}

/** Adds the number of the new loan to `loans`, for the caller to end if it is not claimed. */
export function lend(source: TensorLike, loans: number[]): Encoded {
  if (source instanceof StridedMemoryView) return lendTensor(source, loans);
  const view = StridedMemoryView.from(source);
  try {
    return lendTensor(view, loans);
  } finally {
    view.close();
  }
}

function lendTensor(tensor: Tensor, loans: number[]): Encoded {
  const region = regionOf(tensor);
  const { loan, address, layout, readonly, device } = lendRegion(region);
  loans.push(loan);
  const { dtype } = tensor;
  const shape = extentsOf(layout);
  const isContiguous = layout.isContiguousC;
  const descr = dtype.fields && descrOf(dtype);
  const entries = JSON.stringify([
    shape,
    byteStridesOf(layout),
    isContiguous,
    dtype.typestr,
    descr,
  ]);
  const isRun =
    isContiguous && shape.length === 1 && dtype.name === 'uint8' && device[0] !== DLDeviceType.CUDA;
  const start = layout.volume === 0 ? 0n : address;
  const lent = [LOAN, loan, start, readonly, device[0], device[1], isRun ? shape[0] : -1, entries];
  if (region.storage.array !== null) lent.push(true);
  return lent;
}
