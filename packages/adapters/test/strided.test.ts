// The three frameworks that have strides of their own.
import { createRequire } from 'node:module';
import { fromNdarray, toNdarray } from '@strided/adapters/ndarray';
import { fromStdlib, toStdlib } from '@strided/adapters/stdlib';
import { fromZarrita, toZarrita } from '@strided/adapters/zarrita';
import { StridedMemoryView } from '@strided/memoryview';
import fc from 'fast-check';
import ndarray from 'ndarray';
import { describe, expect, test } from 'vitest';
import * as zarr from 'zarrita';
import { expectError } from '../../../test/support/errors.js';
import { counting } from './support/views.js';

const require = createRequire(import.meta.url);
const [construct, nested] = [require('@stdlib/ndarray/ctor'), require('@stdlib/ndarray/to-array')];

test('any slice and permutation keeps its values in all three, and its address if it can', async () => {
  const cut = fc.constantFrom(':', '1:', '::2', '::-1', '-2::-2', '2:3', '2:1:-1');
  const order = fc.shuffledSubarray([0, 1, 2], { minLength: 3 });
  const property = fc.asyncProperty(fc.tuple(cut, cut, cut), order, async (cuts, axes) => {
    const view = counting([3, 4, 5])
      .sliced(...cuts)
      .permuted(axes);
    const [shape, values] = [[...view.shape], view.toArray()];
    const [first, second] = [toNdarray(view), toStdlib(view)];
    expect(first.get(...shape.map((extent) => extent - 1))).toBe(view.get(-1, -1, -1));
    expect(nested(second)).toEqual(values);
    for (const back of [fromNdarray(first), fromStdlib(second)]) {
      expect([back.ptr, back.toArray()]).toEqual([view.ptr, values]);
    }
    const stored = await zarr.create(new Map(), { shape, chunkShape: [2, 2, 3], dtype: 'float32' });
    await zarr.set(stored, null, toZarrita(view));
    expect(fromZarrita(await zarr.get(stored)).toArray()).toEqual(values);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

describe('ndarray', () => {
  test('its own slices and transposes share memory', () => {
    const array = ndarray(Int16Array.of(0, 1, 2, 3, 4, 5), [2, 3]);
    const view = fromNdarray(array.lo(0, 1).step(-1, 1).transpose(1, 0), { copy: false });
    expect(view.toArray().flat()).toEqual([4, 1, 5, 2]);
    view.set([0, 0], 9);
    expect(fromNdarray(array.pick(1, 1)).toArray()).toBe(9);
  });

  test('a layout that leaves its data is refused', () => {
    expectError(() => fromNdarray(ndarray(new Int8Array(5), [2, 3])), 'ERR_BOUNDS');
    expectError(() => fromNdarray(ndarray(new Int8Array(5), [2], [1], 2 ** 31)), 'ERR_BOUNDS');
  });

  test('offsets never wrap at 32 bits', () => {
    using huge = StridedMemoryView.empty([2 ** 31 + 16], 'uint8');
    huge.set([0], 1);
    huge.set([2 ** 31], 2);
    expect(toNdarray(huge.sliced(`${2 ** 31}:`), { copy: false }).get(0)).toBe(2);
    const ends = huge.sliced(`${2 ** 31}::-${2 ** 31}`);
    expect([toNdarray(ends).get(0), toNdarray(ends).get(1)]).toEqual([2, 1]);
    expectError(() => toNdarray(ends, { copy: false }), 'ERR_OVERFLOW', /2147483649/);
    expectError(() => toNdarray(huge), 'ERR_OVERFLOW', /take a slice/);
  });

  test('a plain array is copied if it holds numbers', () => {
    const array = ndarray([1, 2, 3, 4.5], [2, 2]).transpose(1, 0);
    expect(fromNdarray(array).toArray().flat()).toEqual([1, 3, 2, 4.5]);
    expectError(() => fromNdarray(array, { copy: false }), 'ERR_DTYPE', /plain array/);
    expectError(() => fromNdarray(ndarray([1, '2'])), 'ERR_DTYPE', /element 1 is "2"/);
    expectError(() => fromNdarray(ndarray({ length: 1, get() {}, set() {} })), 'ERR_DTYPE');
  });
});

describe('stdlib', () => {
  const vector = (dtype, data, options = {}) =>
    construct(dtype, data, [data.length], [1], 0, 'row-major', options);

  test('the order and the read-only flag carry over', () => {
    const view = counting([2, 3]);
    expect([toStdlib(view).order, toStdlib(view.permuted([1, 0])).order]).toEqual([
      'row-major',
      'column-major',
    ]);
    const frozen = fromStdlib(vector('int8', new Int8Array(1), { readonly: true }));
    expectError(() => frozen.fill(1), 'ERR_READONLY');
    expect(() => toStdlib(frozen, { copy: false }).set(0, 1)).toThrow(/read-only/);
    expect(toStdlib(frozen).set(0, 1).get(0)).toBe(1);
  });

  test.each([
    ['binary', Buffer.from([1, 2]), 'uint8'],
    ['uint8c', Uint8ClampedArray.of(1, 2), 'uint8'],
    ['generic', [1, 2], 'float64'],
    ['float16', new (require('@stdlib/array/float16'))([1, 2]), 'float16'],
  ])('%s is viewed', (dtype, data, name) => {
    const view = fromStdlib(vector(dtype, data));
    expect([view.dtype.name, view.toArray()]).toEqual([name, [1, 2]]);
  });

  test.each([
    ['at half an element', new Float32Array(5).subarray(1)],
    ['in a SharedArrayBuffer', new Float32Array(new SharedArrayBuffer(16))],
  ])('complex numbers %s are shared', (_, parts) => {
    const view = StridedMemoryView.fromTypedArray(parts, { dtype: 'complex64' });
    const array = toStdlib(view, { copy: false });
    parts.set([1, 2, 3, 4]);
    expect([array.get(1).re, array.get(1).im]).toEqual([3, 4]);
  });
});

describe('zarrita', () => {
  test.each(['bool', 'int64'])('%s goes into a store and back', async (dtype) => {
    const view = counting([3, 2], dtype);
    const stored = await zarr.create(new Map(), { shape: [3, 2], chunkShape: [2, 2], dtype });
    await zarr.set(stored, null, toZarrita(view, { copy: false }));
    const region = fromZarrita(await zarr.get(stored, [zarr.slice(0, 3, 2), 0]));
    expect(region.toArray()).toEqual(view.sliced('::2, 0').toArray());
  });

  test('a chunk in Fortran order is viewed as it lies', async () => {
    const codecs = [
      { name: 'transpose', configuration: { order: [1, 0] } },
      { name: 'bytes', configuration: { endian: 'little' } },
    ];
    const [shape, view] = [[2, 3], counting([2, 3])];
    const stored = await zarr.create(new Map(), {
      shape,
      chunkShape: shape,
      dtype: 'float32',
      codecs,
    });
    await zarr.set(stored, null, toZarrita(view));
    const chunk = fromZarrita(await stored.getChunk([0, 0]), { copy: false });
    expect([chunk.strides, chunk.toArray()]).toEqual([[1, 2], view.toArray()]);
  });

  test('strings and objects are refused', () => {
    for (const data of [['a'], new zarr.ByteStringArray(2, 1), new zarr.UnicodeStringArray(2, 1)]) {
      expectError(() => fromZarrita({ data, shape: [1], stride: [1] }), 'ERR_DTYPE', /strings/);
    }
  });
});
