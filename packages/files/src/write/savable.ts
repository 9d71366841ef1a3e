import type { DType, Steps } from '@strided/layout/internal';
import type { StridedMemoryView } from '@strided/memoryview';

/** An array to be saved, which is in memory or in another file. */
export interface Savable {
  readonly shape: readonly number[];
  /** What it is saved as. */
  readonly dtype: DType;
  /** All of it, if it is in memory. */
  readonly view?: StridedMemoryView;
  /** Gives `use` its values in C order, in pieces that are yet to be cast. It may be called again. */
  eachPiece(use: (piece: StridedMemoryView) => Steps<void>): Steps<void>;
}

/** One that is in memory. */
export function savableOf(view: StridedMemoryView): Savable {
  return { shape: view.shape, dtype: view.dtype, view, eachPiece: (use) => use(view) };
}

/** The bytes that it takes in a file. */
export function bytesIn({ shape, dtype }: Savable): number {
  return shape.includes(0) ? 0 : shape.reduce((size, extent) => size * extent, dtype.itemsize);
}
