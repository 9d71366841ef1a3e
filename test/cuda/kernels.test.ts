// Every entry point of the PTX is run at least once.
import { StridedMemoryView } from '@strided/memoryview';
import { expect, test } from 'vitest';
import { device, isSimulated, textOf } from './harness.js';
import { bytesIn, copyByLoop, layoutOf } from './layouts.js';

const words = [1, 2, 4, 8, 16];
const gather = (itemsize, group) => [
  `gather_${itemsize}x${group}`,
  itemsize,
  [9, group === 1 ? 301 : 300],
  [0, 1],
  [1, -1],
];
const tile = (itemsize, group) => [
  `tile_${itemsize}x${group}`,
  itemsize,
  [140, group === 1 ? 133 : 132],
  [1, 0],
  [1, 1],
];
const kernels = [
  ...words.flatMap((itemsize) => [gather(itemsize, 1), tile(itemsize, 1)]),
  ...[gather(1, 4), gather(2, 4), gather(4, 4), tile(1, 4), tile(2, 2)],
];

const FAR = 2 ** 32;
const { memoryResource } = device;
const buffer = memoryResource.allocate(FAR + 2 ** 20);

test.each(kernels)(
  '%s copies with offsets of 32 and of 64 bits',
  (name, itemsize, inner, order, step) => {
    const [shape, dtype] = [[2, ...inner], `|V${itemsize}`];
    const { size, byteOffset, stridesInBytes } = layoutOf(inner, itemsize, order, { step });
    const bytes = bytesIn(2 * size, itemsize);
    // The two halves, the second one first.
    const halves = (distance) => ({
      stridesInBytes: [-distance, ...stridesInBytes],
      byteOffset: distance + byteOffset,
    });
    const dst = layoutOf(shape, itemsize, [0, 1, 2]);
    const expected = new Uint8Array(dst.size);
    copyByLoop({ shape, itemsize, dst, src: halves(size) }, expected, bytes);

    for (const [bits, distance] of [
      [32, 2 ** 19],
      [64, FAR],
    ]) {
      const rows = { dtype: 'uint8', shape: [2, size] };
      using placed = StridedMemoryView.fromBuffer(buffer, {
        ...rows,
        stridesInBytes: [distance, 1],
      });
      placed.copyFrom(StridedMemoryView.fromTypedArray(bytes, rows));
      using source = StridedMemoryView.fromBuffer(buffer, { dtype, shape, ...halves(distance) });
      const launches = () => JSON.parse(textOf('simReport')).counts[`${name}_${bits}`] ?? 0;
      const before = isSimulated && launches();
      using result = source.copy();
      if (isSimulated) expect(launches()).toBe(before + 1);
      expect(Buffer.compare(result.toTypedArray(), expected)).toBe(0);
    }
  },
);
