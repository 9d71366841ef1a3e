import { hostMemory } from '@strided/buffer';
import { ManagedMemoryResource } from '@strided/cuda';
import { StridedMemoryView as View } from '@strided/memoryview';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { expectError } from '../support/errors.js';
import { device, outside, pinned } from './harness.js';
import { bytesIn } from './layouts.js';

const SPACES = {
  host: hostMemory,
  device: device.memoryResource,
  pinned,
  managed: new ManagedMemoryResource(),
};
const pairs = Object.keys(SPACES).flatMap((from) => Object.keys(SPACES).map((to) => [from, to]));
const ROWS = [
  [0, 1],
  [2, 3],
  [4, 5],
];

function inSpace(space, values, dtype = 'uint32') {
  using host = View.fromArray(values, dtype);
  return host.copy({ memoryResource: SPACES[space] });
}

describe.each(pairs)('from %s to %s memory', (from, to) => {
  const memoryResource = SPACES[to];

  test.each(['take', 'takeAsync'])('%s picks rows and columns', async (take) => {
    using table = inSpace(from, ROWS);
    using indices = inSpace(to, [[-1], [0]], 'int64');
    using rows = await table[take](indices, { memoryResource });
    using columns = await table[take]([1, 1, 0], { axis: 1, memoryResource });
    expect([rows.toArray(), columns.sliced(2).toArray()]).toEqual([
      [[[4, 5]], [[0, 1]]],
      [5, 5, 4],
    ]);
  });

  test.each(['', 'Async'])('concat%s and stack join arrays of both', async (twin) => {
    using first = inSpace(from, [1, 2]);
    using second = inSpace(to, [3]);
    using joined = await View[`concat${twin}`]([first, second], { memoryResource });
    using padded = await View[`stack${twin}`]([first, second], {
      memoryResource,
      pad: { value: 9 },
    });
    expect([joined.toArray(), padded.toArray()]).toEqual([
      [1, 2, 3],
      [
        [1, 2],
        [3, 9],
      ],
    ]);
    using expected = inSpace(from, [1, 2, 3]);
    expect([joined.equals(expected), padded.equals(expected)]).toEqual([true, false]);
  });
});

test('a result stays on the device, and an index there is checked before anything is written', () => {
  using table = inSpace('device', ROWS);
  using joined = View.concat([[[6, 7]], table]);
  using out = table.take([2, 2]);
  using indices = inSpace('device', [0, 3], 'int32');
  expectError(() => table.take(indices, { out }), 'ERR_BOUNDS');
  expect([joined.deviceId, out.deviceId, out.toArray()]).toEqual([0, 0, [ROWS[2], ROWS[2]]]);
});

test('values are cast on their way to or from the device', () => {
  using table = inSpace('device', ROWS);
  using down = table.take([2, 1], {
    dtype: 'float32',
    scale: [1, 0.5],
    scaleAxis: 0,
    memoryResource: hostMemory,
  });
  using up = View.stack(Array(8).fill([1, 2]), {
    dtype: 'int64',
    memoryResource: device.memoryResource,
  });
  expect([down.toArray(), up.deviceId, up.get(7, 1)]).toEqual([
    [
      [4, 5],
      [1, 1.5],
    ],
    0,
    2n,
  ]);
});

test.each([
  (view) => view.take([1, 0]),
  (view) => View.concat([view.sliced('1:'), view.sliced(':1')]),
])('%s waits for the work on its source', (operation) => {
  const stream = outside.stream();
  using view = View.zeros([2], 'uint32', { memoryResource: device.memoryResource, stream });
  outside.writeLate(view.ptr, 2, 7, stream);
  using result = operation(view);
  expect(result.toArray()).toEqual([7, 7]);
});

describe('on a device, as on the host,', () => {
  const there = (view) => view.copy({ order: 'K', memoryResource: SPACES.device });
  const table = View.fromTypedArray(bytesIn(6 * 5 * 16 * 2, 1), {
    dtype: 'int16',
    shape: [6, 5, 16],
  });

  test('take picks along any axis, of any layout, by indices of any shape and type', () => {
    const cases = fc.record({
      slices: fc.constantFrom(':', '::-1', ':, 1:, ::2', ':, :, 3', ':, :, :8'),
      itemsize: fc.constantFrom(1, 2, 4, 8, 16, 32),
      isTurned: fc.boolean(),
      axis: fc.nat(1),
      indices: fc.constantFrom(
        0,
        [],
        [-1],
        [1, 1, 0, -2],
        [[0], [1]],
        [
          [0, 1, -1],
          [1, 0, 0],
        ],
      ),
      indexType: fc.constantFrom('int8', 'int32', '>i4', 'int64'),
      areThere: fc.boolean(),
      outSlices: fc.constantFrom('...', '..., ::-1'),
    });
    using copy = there(table);
    const isSame = ({
      slices,
      itemsize,
      isTurned,
      axis,
      indices,
      indexType,
      areThere,
      outSlices,
    }) => {
      using onHost = View.fromArray(indices, indexType);
      using picks = areThere ? there(onHost) : onHost.retain();
      const [expected, actual] = [table, copy].map((whole) => {
        const items = whole.view({ dtype: `|V${itemsize}` });
        const part = items.shape[2] > 3 || !slices.endsWith('3') ? items.sliced(slices) : items;
        const source = isTurned ? part.permuted([...part.shape.keys()].reverse()) : part;
        if (source.shape[axis] < 2) return null;
        using out = source.take(picks, { axis });
        source.take(picks, { axis, out: out.sliced(outSlices) });
        return [out.shape, out.toTypedArray({ copy: true })];
      });
      expect(actual).toEqual(expected);
    };
    fc.assert(fc.property(cases, isSame), { numRuns: 300, seed: 15 });
  });

  test.each([
    ['int8', [0, -7, 6], 'index -7, at position 1'],
    ['uint64', [0, 5, 2n ** 64n - 1n], `index ${2n ** 64n - 1n}, at position 2`],
    ['int32', [...Array(700).fill(0), 6, ...Array(700).fill(9)], 'index 6, at position 700'],
  ])('the first %s index out of range is named', (dtype, values, message) => {
    using copy = there(table);
    using indices = inSpace('device', values, dtype);
    expectError(() => copy.take(indices), 'ERR_BOUNDS', message);
  });

  test.each([
    [
      'take casts',
      (view) =>
        view.take(
          [
            [5, 0],
            [1, 1],
          ],
          { dtype: 'float16', scale: [1, 0.5], scaleAxis: 1 },
        ),
    ],
    ['take writes over its table', (view) => view.take([5, 4, 3, 2, 1, 0], { out: view }).retain()],
    [
      'concat joins along an inner axis',
      (view) => View.concat([view, view.sliced(':, ::-2')], { axis: 1 }),
    ],
    ['concat casts', (view) => View.concat([view, view], { dtype: 'float32', scale: 0.1 })],
    [
      'concat writes over its arrays',
      (view) => View.concat([view.sliced('2:'), view.sliced(':2')], { out: view }).retain(),
    ],
    [
      'stack pads',
      (view) =>
        View.stack([view.sliced('0, 0, 1:4'), view.sliced('1, 1')], { pad: { side: 'start' } }),
    ],
    [
      'stack joins hundreds of rows, some of them on the host',
      (view) =>
        View.stack(
          Array.from({ length: 400 }, (_, at) =>
            (at % 7 === 3 ? table : view).sliced(at % 6, at % 5, '1:'),
          ),
        ),
    ],
  ])('%s', (_, operation) => {
    using onHost = table.copy();
    using onDevice = there(table);
    using expected = operation(onHost);
    using actual = operation(onDevice);
    expect([actual.deviceId, actual.toArray()]).toEqual([0, expected.toArray()]);
  });

  const PADDED = {
    fields: [
      { name: 'a', dtype: 'uint8', offset: 0 },
      { name: 'b', dtype: '>f2', offset: 3, shape: [2] },
    ],
    itemsize: 8,
  };

  test.each([
    ['float32', [0, 0, 0, 0], [0, 0, 0, 0x80], true],
    ['float32', [1, 0, 0x80, 0x7f], [0, 0, 0xc0, 0xff], true],
    ['float32', [0, 0, 0x80, 0x7f], [0, 0, 0xc0, 0x7f], false],
    ['>f8', [0x80, 0, 0, 0, 0, 0, 0, 0], Array(8).fill(0), true],
    ['float64', [1, 0, 0, 0, 0, 0, 0, 0], Array(8).fill(0), false],
    ['float8_e4m3fnuz', [0x80], [0], false],
    ['complex32', [0, 0, 0, 0x80], [0, 0, 0, 0], true],
    ['complex32', [0, 0, 0, 1], [0, 0, 0, 0], false],
    ['bfloat16_x2', [0, 0, 0, 0x80], [0, 0, 0, 0], true],
    ['float4_e2m1fn_x2', [0x80], [0], true],
    ['int4_x2', [0x80], [0], false],
    ['bool', [1], [255], true],
    ['int64', [1, 0, 0, 0, 0, 0, 0, 0x40], [0, 0, 0, 0, 0, 0, 0, 0x40], false],
    ['|V3', [1, 2, 3], [1, 2, 4], false],
    [PADDED, [1, 9, 9, 0, 0, 0x80, 0, 9], [1, 8, 8, 0, 0, 0, 0, 8], true],
    [PADDED, [1, 9, 9, 0, 0, 0, 1, 9], [1, 9, 9, 0, 0, 0, 0, 9], false],
  ])('equals says of %j, %j and %j: %s', (dtype, first, second, isEqual) => {
    // The two items come last of many, in arrays of different orders.
    const [a, b] = [first, second].map((item) => {
      const bytes = new Uint8Array(35 * 41 * item.length);
      bytes.set(item, bytes.length - item.length);
      return View.fromTypedArray(bytes, { dtype, shape: item === first ? [35, 41] : [41, 35] });
    });
    const raw = (view) => view.view({ dtype: `|V${view.itemsize}` });
    using x = there(raw(a));
    using y = there(raw(b));
    const turned = (view) => view.view({ dtype }).permuted([1, 0]);
    expect([a.equals(turned(b)), x.view({ dtype }).equals(turned(y))]).toEqual([isEqual, isEqual]);
  });
});
