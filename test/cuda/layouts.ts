// Random pairs of layouts, and a check of the copy between them against a plain loop.
import { StridedMemoryView } from '@strided/memoryview';
import fc from 'fast-check';
import { expect } from 'vitest';

/** Bytes with no short period. */
export function bytesIn(size, seed) {
  const bytes = new Uint8Array(size);
  for (let index = 0, state = seed; index < size; index++) {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    bytes[index] = state >>> 24;
  }
  return bytes;
}

/**
 * Lays out the axes in `order`, slowest first. `step` spreads, reverses or (with 0) broadcasts each
 * axis, `gap` adds bytes to the fastest one, and `skip` leaves bytes before the array.
 */
export function layoutOf(shape, itemsize, order, { step = [], gap = 0, skip = 0 } = {}) {
  const stridesInBytes = shape.map(() => 0);
  let [size, byteOffset] = [itemsize + gap, skip];
  for (const axis of order.toReversed()) {
    const stride = size * (step[axis] ?? 1);
    stridesInBytes[axis] = stride;
    if (stride < 0) byteOffset -= stride * (shape[axis] - 1);
    if (stride !== 0) size = Math.abs(stride) * shape[axis];
  }
  return { stridesInBytes, byteOffset, size: skip + size };
}

/** Up to 5 axes and a few thousand elements. Most are aligned and dense, as the fast paths need. */
export function copiesBetween() {
  const extents = fc.constantFrom(1, 2, 3, 4, 5, 8, 12, 16, 33, 36, 64, 100);
  const shapes = fc
    .array(extents, { maxLength: 5, size: 'max' })
    .filter((shape) => shape.reduce((a, b) => a * b, 1) <= 10_000);
  const itemsizes = fc.constantFrom(1, 1, 2, 2, 3, 4, 4, 5, 8, 12, 16, 24, 64);
  return fc.tuple(shapes, itemsizes).chain(([shape, itemsize]) => {
    const everyAxis = { minLength: shape.length, maxLength: shape.length };
    const side = (...steps) => {
      const irregular = fc.record({
        step: fc.array(fc.constantFrom(1, 1, 1, -1, 2, ...steps), everyAxis),
        gap: fc.constantFrom(0, 0, 0, 1, 4),
        skip: fc.constantFrom(0, 0, 1, 2, 4, 8, 16),
      });
      return fc
        .tuple(fc.shuffledSubarray([...shape.keys()], everyAxis), fc.option(irregular, { freq: 3 }))
        .map(([order, options]) => layoutOf(shape, itemsize, order, options ?? {}));
    };
    return fc.tuple(side(), side(0, -3)).map(([dst, src]) => ({ shape, itemsize, dst, src }));
  });
}

/** The reference for every copy. */
export function copyByLoop({ shape, itemsize, dst, src }, to, from) {
  const visit = (axis, toAt, fromAt) => {
    if (axis === shape.length) return to.set(from.subarray(fromAt, fromAt + itemsize), toAt);
    for (let index = 0; index < shape[axis]; index++) {
      visit(
        axis + 1,
        toAt + index * dst.stridesInBytes[axis],
        fromAt + index * src.stridesInBytes[axis],
      );
    }
  };
  visit(0, dst.byteOffset, src.byteOffset);
}

/** Checks every byte of the destination's block. With `from` null, the source is that block too. */
export function expectCopy(copy, to, from = to, options = {}) {
  const { shape, itemsize, dst, src } = copy;
  const expected = bytesIn(from === null ? Math.max(dst.size, src.size) : dst.size, 1);
  const original = from === null ? expected.slice() : bytesIn(src.size, 2);
  using target = to.allocate(expected.length).copyFrom(expected);
  using source = from === null ? target.retain() : from.allocate(src.size).copyFrom(original);
  const viewOf = (buffer, { stridesInBytes, byteOffset }) =>
    StridedMemoryView.fromBuffer(buffer, {
      dtype: `|V${itemsize}`,
      shape,
      stridesInBytes,
      byteOffset,
    });
  using dstView = viewOf(target, dst);
  using srcView = viewOf(source, src);
  dstView.copyFrom(srcView, options);
  copyByLoop(copy, expected, original);
  const actual = target.copyTo(new Uint8Array(expected.length));
  expect(
    actual.findIndex((byte, index) => byte !== expected[index]),
    'first wrong byte',
  ).toBe(-1);
}
