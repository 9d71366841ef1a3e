import { randomBytes } from 'node:crypto';
import { hostMemory, memoryStats } from '@strided/buffer';
import { StridedMemoryView as View } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { expectError, expectRejection } from '../../../test/support/errors.js';
import { settledStats } from '../../../test/support/memory.mjs';
import { matrix, RECORD, summary } from './support.js';

describe('take', () => {
  test('takes a number, or nested lists', () => {
    expect([matrix().take(-1).toArray(), matrix().take([[1], [0]], { axis: 1 }).shape]).toEqual([
      [4, 5],
      [3, 2, 1],
    ]);
    expect(summary(matrix().take([]))).toEqual(['int32', [0, 2], []]);
  });

  test.each([
    [[0, 3]],
    [[-4]],
    [BigUint64Array.of(2n ** 64n - 1n)],
    [BigInt64Array.of(0n, -(2n ** 63n))],
    [Uint32Array.of(2 ** 32 - 1)],
  ])('refuses %o before it writes anything', async (indices) => {
    const out = View.zeros([indices.length, 2], 'int32').fill(9);
    const message = new RegExp(`index ${indices.at(-1)}, at position ${indices.length - 1}`);
    expectError(() => matrix().take(indices, { out }), 'ERR_BOUNDS', message);
    await expectRejection(matrix().takeAsync(indices, { out }), 'ERR_BOUNDS', message);
    expect(out.toArray().flat()).toEqual(Array(out.size).fill(9));
  });

  test('checks indices even where there is nothing to copy', () => {
    expectError(() => View.zeros([0, 2], 'int8').take([0]), 'ERR_BOUNDS');
    expectError(() => View.zeros([2, 0], 'int8').take([2]), 'ERR_BOUNDS');
  });

  test('refuses indices that are no integers', () => {
    expectError(() => matrix().take(Float32Array.of(1)), 'ERR_DTYPE', /integers/);
    expectError(() => matrix().take([true]), 'ERR_DTYPE', /integers/);
    for (const indices of [[0.5], undefined, 'a'])
      expectError(() => matrix().take(indices), 'ERR_ARGUMENT');
  });

  test('may write over its source, or over its indices', () => {
    const [table, indices] = [matrix(), Int32Array.of(2, 1, 0)];
    expect(table.take([2, 0, 1], { out: table }).toArray()).toEqual([
      [4, 5],
      [0, 1],
      [2, 3],
    ]);
    const order = View.from(indices);
    View.fromArray([10, 11, 12], 'int32').take(order, { out: order.sliced('::-1') });
    expect([...indices]).toEqual([10, 11, 12]);
  });

  test("leaves the padding of out's records alone", () => {
    const values = [1n, 2n].map((id) => ({ id, tag: Uint8Array.of(65, 66) }));
    const bytes = new Uint8Array(32).fill(7);
    const out = View.fromTypedArray(bytes, { dtype: RECORD });
    View.fromArray(values, RECORD).take([1, 0], { out });
    expect([out.field('id').toArray(), bytes[8], bytes[31]]).toEqual([[2n, 1n], 7, 7]);
  });
});

describe('concat and stack', () => {
  test('read lists as the dtype of the other arrays, or else of their first element', () => {
    expect(summary(View.concat([[1], Int16Array.of(2), []]))).toEqual(['int16', [2], [1, 2]]);
    expect(summary(View.stack([[], [1n]], { pad: {} }))).toEqual(['int64', [2, 1], [[0n], [1n]]]);
    expectError(() => View.concat([[1.5], Int16Array.of(2)]), 'ERR_ARGUMENT', /whole/);
  });

  test.each([1, 20])('round %d lists when told to, and cast typed arrays', (count) => {
    const lists = Array(count).fill([1.5, 255]);
    expect(View.stack(lists, { dtype: 'uint8', round: 'nearest' }).toArray()).toEqual(
      Array(count).fill([2, 255]),
    );
    expect(View.stack(Array(count).fill([2 ** 40]), { dtype: 'int64' }).get(-1, 0)).toBe(2n ** 40n);
    expect(View.stack(Array(count).fill(Int16Array.of(257)), { dtype: 'uint8' }).get(-1, 0)).toBe(
      1,
    );
  });

  test.each([2, 20])('write nothing to out if one of %d is bad', (count) => {
    const out = View.zeros([count, 2], 'int32');
    const good = Array(count - 1).fill([1, 2]);
    expectError(() => View.stack([...good, [1, 'x']], { out }), 'ERR_ARGUMENT', /'x'|"x"/);
    expectError(() => View.stack([...good, [1]], { out }), 'ERR_LAYOUT', /pad/);
    expectError(() => View.stack([...good, [1, 2, 3]], { out, pad: {} }), 'ERR_LAYOUT', /out has/);
    expectError(
      () => View.stack([...good, [1]], { out, pad: { value: 0.5 } }),
      'ERR_ARGUMENT',
      /whole/,
    );
    expectError(() => View.stack([...good, View.zeros([2], 'complex64')], { out }), 'ERR_DTYPE');
    expect(out.toArray().flat()).toEqual(Array(2 * count).fill(0));
  });

  test('read all sources before they write over them', () => {
    const out = matrix();
    View.concat([out.sliced('2:'), out.sliced(':2')], { out });
    expect(out.toArray()).toEqual([
      [4, 5],
      [0, 1],
      [2, 3],
    ]);
    const rows = new Int32Array(8).map((_, i) => i);
    View.stack(
      [...rows].map((i) => rows.subarray(7 - i, 8 - i)),
      { out: View.from(rows).reshaped([8, 1]) },
    );
    expect([...rows]).toEqual([7, 6, 5, 4, 3, 2, 1, 0]);
  });

  test.each(['stack', 'stackAsync'])('%s places like arrays, wherever each lies', async (stack) => {
    const rows = [
      [0, 1],
      [2, 3],
      [4, 5],
      [6, 7],
      [8, 9],
      [10, 11],
    ];
    for (const step of [1, -1]) {
      const out = View.fromArray(rows.toReversed(), 'int32').sliced(`::${step}`);
      const inOut = out.sliced(step === 1 ? 3 : 2);
      const arrays = [
        View.fromArray(rows[0], 'int32'),
        Int32Array.of(-1, 2, 3).subarray(1),
        inOut,
        View.fromArray([-1, -1, 6, 7], 'int32').sliced('2:'),
        View.fromArray([9, 8], 'int32').sliced('::-1'),
        View.fromArray([11, 10], 'int32').sliced('::-1'),
      ];
      await View[stack](arrays, { out });
      expect(out.toArray()).toEqual(rows);
    }
  });

  test('a stack that a getter starts leaves the outer one whole', () => {
    let inner = null;
    const list = Object.defineProperty([0, 4], 0, {
      get() {
        inner = View.stack([[7, 8]], { dtype: 'int32' });
        return 3;
      },
    });
    const outer = View.stack([[1, 2], list], { dtype: 'int32' });
    expect([`${outer.toArray()}`, `${inner.toArray()}`]).toEqual(['1,2,3,4', '7,8']);
  });

  test('pad records with zero bytes', () => {
    const one = View.fromArray([{ id: 5n, tag: Uint8Array.of(1, 2) }], RECORD);
    expect(
      View.stack([one, one.sliced(':0')], { pad: {} })
        .field('id')
        .toArray(),
    ).toEqual([[5n], [0n]]);
  });

  test.each([
    [() => View.concat([]), 'ERR_ARGUMENT', /1 to/],
    [() => View.stack(matrix()), 'ERR_ARGUMENT', /list/],
    [() => View.stack(new Array(2 ** 20 + 1)), 'ERR_ARGUMENT', /1048576/],
    [() => View.concat([matrix(), Int32Array.of(1)]), 'ERR_LAYOUT', /array 1 has shape \[1\]/],
    [
      () => View.concat([matrix(), matrix().copy({ dtype: 'int8' })]),
      'ERR_DTYPE',
      /array 1 is int8/,
    ],
    [() => View.concat([1, 2]), 'ERR_BOUNDS', /0 axes/],
    [() => View.stack([matrix()], { axis: 3 }), 'ERR_BOUNDS', /axis 3/],
    [() => View.stack([[1], [[1]]], { pad: {} }), 'ERR_LAYOUT', /as many axes/],
    [() => View.stack([[1]], { pad: true }), 'ERR_ARGUMENT', /pad must/],
    [() => View.stack([[1]], { pad: { side: 'left' } }), 'ERR_ARGUMENT', /left/],
    [() => View.stack([[1]], { scale: [1] }), 'ERR_ARGUMENT', /scaleAxis/],
    [() => View.stack([[1]], { round: 'up' }), 'ERR_ARGUMENT', /nearest/],
    [
      () => View.concat([[1]], { out: new Int8Array(1), dtype: 'int16' }),
      'ERR_DTYPE',
      /out is int8/,
    ],
    [
      () => View.concat([[1]], { out: new Int8Array(1), memoryResource: hostMemory }),
      'ERR_ARGUMENT',
      /not both/,
    ],
    [
      () => View.concat([[1, 2]], { out: View.zeros([1], 'int8').broadcastTo([2]) }),
      'ERR_READONLY',
      /read-only/,
    ],
  ])('refuse %s', (action, code, message) => expectError(action, code, message));
});

describe('runs are copied whole, and nothing beside them,', () => {
  const sizes = [17, 63, 64, 65, 127, 128, 2047, 2048, 2049, 2111, 2112, 2113, 4099];
  test.each([...sizes.map((size) => [size, 40]), [1027, 2 ** 15], [192, 2 ** 18]])(
    'of %i bytes, %i times',
    (size, count) => {
      const bytes = randomBytes(5 * size);
      const table = View.fromTypedArray(bytes, { shape: [5, size] });
      const indices = Array.from({ length: count }, (_, at) => (at * at + 1) % 5);
      const rows = indices.map((row) => bytes.subarray(row * size, (row + 1) * size));
      const expected = Buffer.concat([Buffer.alloc(64), ...rows, Buffer.alloc(64)]);
      const views = [...table];
      for (const write of [
        (out) => table.take(indices, { out }),
        (out) =>
          View.stack(
            indices.map((row) => views[row]),
            { out },
          ),
      ]) {
        using whole = View.zeros([expected.length], 'uint8');
        write(whole.sliced('64:-64').reshaped([count, size]));
        expect(whole.equals(expected)).toBe(true);
      }
    },
  );
});

describe('the async twins', () => {
  test('hold their inputs, and leak nothing when they fail', async () => {
    const before = settledStats();
    const view = View.zeros([512, 1024], 'int32').fill(3);
    const calls = [view.takeAsync([0, 1]), View.concatAsync([view, view]), View.stackAsync([view])];
    const failing = view.takeAsync([512]);
    view.close();
    await expectRejection(failing, 'ERR_BOUNDS');
    for (const result of await Promise.all(calls)) {
      expect(result.flattened().get(-1)).toBe(3);
      result.close();
    }
    await expectRejection(View.concatAsync([view]), 'ERR_CLOSED');
    await expectRejection(View.stackAsync([[1]], 5), 'ERR_ARGUMENT');
    expect(memoryStats().bytes).toBeLessThanOrEqual(before.bytes);
  });

  test('are done at once with memory that can shrink', async () => {
    const buffer = new ArrayBuffer(8, { maxByteLength: 8 });
    const values = new Int32Array(buffer).fill(1);
    const calls = [View.concatAsync([values, values]), View.from(values).takeAsync(values)];
    buffer.resize(0);
    expect((await Promise.all(calls)).map((view) => view.toArray())).toEqual([
      [1, 1, 1, 1],
      [1, 1],
    ]);
  });
});
