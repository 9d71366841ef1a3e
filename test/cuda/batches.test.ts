import { hostMemory } from '@strided/buffer';
import { ManagedMemoryResource } from '@strided/cuda';
import { StridedMemoryView as View } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { expectError } from '../support/errors.js';
import { device, outside, pinned } from './harness.js';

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
