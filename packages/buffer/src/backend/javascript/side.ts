/** One side of a copy, as the loops see it. */

import {
  byteStridesOf,
  describe,
  extentsOf,
  newBytes,
  StridedError,
  StridedLayout,
  type TypedArray,
} from '@strided/layout/internal';
import type { Operand } from '../contract.js';
import { Memory } from './memory.js';

/** Elements in memory. The offset and the strides are in bytes. */
export interface Side {
  readonly memory: Memory;
  readonly offset: number;
  readonly shape: readonly number[];
  readonly strides: readonly number[];
  readonly itemsize: number;
}

/** A first position and an extent for each axis. */
export interface Box {
  readonly start: readonly number[];
  readonly shape: readonly number[];
}

/** Every operand here is in a typed array, since nothing makes a native reference. */
export function sideOf({ storage, layout }: Operand): Side {
  return {
    memory: new Memory(storage.array as TypedArray),
    offset: layout.sliceOffsetInBytes,
    shape: extentsOf(layout),
    strides: byteStridesOf(layout),
    itemsize: layout.itemsize,
  };
}

/** The same for a destination, whose elements must not share bytes. */
export function destinationOf(dst: Operand): Side {
  const { layout } = dst;
  if (layout.isUnique) return sideOf(dst);
  throw new StridedError(
    'ERR_LAYOUT',
    `cannot write to shape ${describe(layout.shape)} with byte strides ` +
      `${describe(layout.stridesInBytes)} and itemsize ${layout.itemsize}, whose elements overlap ` +
      'each other; write to a copy() of it instead',
  );
}

/** The number of elements. */
export function volumeOf(shape: readonly number[]): number {
  return shape.includes(0) ? 0 : shape.reduce((volume, extent) => volume * extent, 1);
}

/** A C-contiguous side at the start of `memory`, or else in new memory. */
export function denseSide(shape: readonly number[], itemsize: number, memory?: Memory): Side {
  const strides = byteStridesOf(StridedLayout.dense(shape, itemsize));
  memory ??= new Memory(newBytes(volumeOf(shape) * itemsize));
  return { memory, offset: 0, shape, strides, itemsize };
}

/** A part of a side. */
export function within(side: Side, { start, shape }: Box): Side {
  const offset = start.reduce((sum, first, axis) => sum + first * side.strides[axis], side.offset);
  return { ...side, offset, shape };
}

/** `src` over `shape`. As in NumPy, it may have extra leading axes of extent 1. */
export function broadcast(src: Side, shape: readonly number[]): Side {
  const strides = shape.map(() => 0);
  const added = shape.length - src.shape.length;
  for (let axis = 0; axis < src.shape.length; axis++) {
    const extent = src.shape[axis];
    if (extent === 1) continue;
    if (extent !== shape[added + axis]) {
      throw new StridedError(
        'ERR_LAYOUT',
        `cannot broadcast a source of shape ${describe(src.shape)} to a destination of shape ` +
          `${describe(shape)}; reshape or slice one of them`,
      );
    }
    strides[added + axis] = src.strides[axis];
  }
  return { memory: src.memory, offset: src.offset, shape, strides, itemsize: src.itemsize };
}

/** From the lowest byte to past the highest, within the buffer. */
function spanOf({ memory, offset, shape, strides, itemsize }: Side): [number, number] {
  const first = memory.start + offset;
  const span: [number, number] = [first, first + itemsize];
  for (const [axis, stride] of strides.entries())
    span[stride < 0 ? 0 : 1] += stride * (shape[axis] - 1);
  return span;
}

/** Whether their bytes may meet. Two `SharedArrayBuffer` objects can show one memory. */
export function mayOverlap(a: Side, b: Side): boolean {
  const isOneBuffer = a.memory.buffer === b.memory.buffer;
  if (!isOneBuffer && !(a.memory.isShared && b.memory.isShared)) return false;
  const [[aStart, aEnd], [bStart, bEnd]] = [spanOf(a), spanOf(b)];
  return aStart < bEnd && bStart < aEnd;
}
