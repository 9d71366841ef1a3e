import { endByte, geometry, liesWithin, startByte } from './geometry.js';
import { elementOffset } from './indexing.js';
import { adopt, geometryOf, type StridedLayout } from './strided-layout.js';

/** The layout's own array of extents. It is not frozen: never change it or hand it to a user. */
export function extentsOf(layout: StridedLayout): readonly number[] {
  return geometryOf(layout).shape;
}

/** The layout's own array of byte strides, under the same terms as {@link extentsOf}. */
export function byteStridesOf(layout: StridedLayout): readonly number[] {
  return geometryOf(layout).strides;
}

/** Adopts arrays that the caller has validated and will never change. Nothing is checked. */
export function trustedLayout(
  shape: readonly number[],
  byteStrides: readonly number[],
  itemsize: number,
  byteOffset: number,
): StridedLayout {
  return adopt(geometry(shape, byteStrides, itemsize, byteOffset));
}

/** The lowest byte addressed, offset included; 0 when empty. */
export function startByteOf(layout: StridedLayout): number {
  return startByte(geometryOf(layout));
}

/** One past the highest byte addressed, offset included; 0 when empty. */
export function endByteOf(layout: StridedLayout): number {
  return endByte(geometryOf(layout));
}

/** Whether the layout addresses only the first `size` bytes of its memory. */
export function fitsWithin(layout: StridedLayout, size: number): boolean {
  return liesWithin(geometryOf(layout), size);
}

/** The byte offset of one element, with the slice offset included. The index is validated. */
export function byteOffsetOf(layout: StridedLayout, index: readonly number[]): number {
  return elementOffset(geometryOf(layout), index);
}
