import { StridedLayout } from '@strided/layout';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addressesOf } from './support/addresses.mjs';
import { unlessRefused } from './support/helpers.js';

const RUNS = { seed: 7, numRuns: 4000 };

const axis = fc.tuple(fc.integer({ min: 1, max: 4 }), fc.integer({ min: -40, max: 40 }));
const handMade = fc
  .tuple(fc.array(axis, { maxLength: 4 }), fc.integer({ min: 1, max: 5 }), fc.nat(9))
  .map(([axes, itemsize, offset]) =>
    StridedLayout.fromBytes(
      axes.map(([n]) => n),
      axes.map(([, stride]) => stride),
      itemsize,
      offset,
    ),
  );

/** Slices of dense layouts, which merge and repack far more often than random strides do. */
const cut = fc
  .tuple(
    fc.array(fc.constantFrom(1, 2, 3, 4), { minLength: 3, maxLength: 3 }),
    fc.integer({ min: 1, max: 20 }),
    fc.shuffledSubarray([0, 1, 2], { minLength: 3 }),
    fc.array(fc.constantFrom(':', ':', '::-1', '::2', '-2:'), { maxLength: 3 }),
  )
  .map(([shape, itemsize, order, index]) =>
    StridedLayout.dense(shape, itemsize, order).sliced(...index),
  );

const anyLayout = fc.oneof(handMade, cut);

function bytesOf(layout) {
  return addressesOf(layout).flatMap((at) =>
    Array.from({ length: layout.itemsize }, (_, i) => at + i),
  );
}

test('uniqueness, bounds and contiguity agree with counting every byte', () => {
  const check = (layout) => {
    const bytes = bytesOf(layout);
    const unique = new Set(bytes).size === bytes.length;
    const [start, end] = [Math.min(...bytes), Math.max(...bytes) + 1];
    const forward = layout.stridesInBytes.every((stride, i) => stride > 0 || layout.shape[i] === 1);
    expect(layout.isUnique).toBe(unique);
    expect(layout.byteBounds).toEqual([start, end]);
    expect(layout.isContiguousAny).toBe(unique && forward && end - start === bytes.length);
  };
  fc.assert(fc.property(anyLayout, check), RUNS);
});

test('a search that runs out of steps answers false', () => {
  // Distinct powers of two above a common part: unique, but only a search of 3^24 moves shows it.
  const strides = Array.from({ length: 24 }, (_, i) => 2 ** 30 + 2 ** i);
  expect(new StridedLayout(Array(24).fill(2), strides, 1).isUnique).toBe(false);
  expect(new StridedLayout(Array(8).fill(2), strides.slice(0, 8), 1).isUnique).toBe(true);
});

test('one mask gives any two layouts one shape, and moves no element', () => {
  const check = (a, order, reversed) => {
    const b = a.toDense(order).sliced(reversed ? '::-1' : ':');
    const mask = a.flattenedAxisMask() & b.flattenedAxisMask();
    expect(a.flattened({ mask }).shape).toEqual(b.flattened({ mask }).shape);
    for (const layout of [a, b]) {
      expect(addressesOf(layout.flattened({ mask }))).toEqual(addressesOf(layout));
    }
  };
  fc.assert(fc.property(cut, fc.constantFrom('C', 'F', 'K'), fc.boolean(), check), RUNS);
});

test('the widest itemsize always repacks, to the same bytes in the same order', () => {
  const check = (layout, maxItemsize, dataPtr) => {
    const widest = unlessRefused(() => layout.maxCompatibleItemsize({ maxItemsize, dataPtr }));
    if (widest === null) {
      expect(layout.itemsize).toBeGreaterThan(maxItemsize);
      return;
    }
    expect(widest).toBeLessThanOrEqual(maxItemsize);
    expect(bytesOf(layout.repacked(widest, { dataPtr })).join()).toBe(bytesOf(layout).join());
  };
  const address = fc.constantFrom(0n, 1n, 4n, 24n, 256n);
  fc.assert(fc.property(anyLayout, fc.constantFrom(4, 12, 16, 64), address, check), RUNS);
});
