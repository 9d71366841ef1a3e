/** Views and typed arrays as expressions for Python. */

import type { Tensor } from '@strided/buffer';
import { isAnyBuffer, regionOf } from '@strided/buffer/internal/api';
import { isBytes, lendRegion } from '@strided/buffer/internal/exchange';
import { classOfOtherCopy, type DType, descrOf } from '@strided/layout/internal';
import { StridedMemoryView, type TensorLike } from '@strided/memoryview';
import type { Encoded } from '../addon/addon.js';
import { LOAN } from '../generated/python-tag.js';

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

const dtypeTexts = new WeakMap<DType, string>();

function textOf(dtype: DType): string {
  let text = dtypeTexts.get(dtype);
  if (text === undefined) {
    text = JSON.stringify([dtype.typestr, dtype.fields && descrOf(dtype)]);
    dtypeTexts.set(dtype, text);
  }
  return text;
}

function lendTensor(tensor: Tensor, loans: number[]): Encoded {
  const region = regionOf(tensor);
  const { storage, dtype } = region;
  const { loan, layout } = lendRegion(region);
  loans.push(loan);
  const isContiguous = layout.isContiguousC;
  const isRun = isContiguous && layout.ndim === 1 && dtype.name === 'uint8';
  const isHostBytes = isRun && storage.isHostAccessible;
  return [LOAN, loan, textOf(dtype), isContiguous, isHostBytes];
}
