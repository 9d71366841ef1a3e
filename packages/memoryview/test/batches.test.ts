import { randomBytes } from 'node:crypto';
import { hostMemory, memoryStats } from '@strided/buffer';
import { StridedMemoryView as View } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { expectError, expectRejection } from '../../../test/support/errors.js';

const summary = (view) => [view.dtype.name, view.shape, view.toArray()];
const matrix = () =>
  View.fromArray(
    [
      [0, 1],
      [2, 3],
      [4, 5],
    ],
    'int32',
  );
const RECORD = {
  fields: [
    { name: 'id', dtype: 'int64' },
    { name: 'tag', dtype: '|S2', offset: 10 },
  ],
  itemsize: 16,
};

describe('fromArray', () => {
  test.each([
    [[[1, 2.5]], 'float64', [1, 2]],
    [[1n, 2n ** 62n], 'int64', [2]],
    [[[true], [false]], 'bool', [2, 1]],
    [[{ re: 1, im: 2 }], 'complex128', [1]],
    [7, 'float64', []],
    [[], 'float64', [0]],
    [[[], []], 'float64', [2, 0]],
  ])('reads %o as %s', (values, dtype, shape) => {
    expect(summary(View.fromArray(values))).toEqual([dtype, shape, values]);
  });

  test('takes typed arrays as rows, and any dtype', () => {
    expect(View.fromArray([Int8Array.of(1, 2), [3, 4]], 'float16').toArray()).toEqual([
      [1, 2],
      [3, 4],
    ]);
    expect(View.fromArray([-1, 2 ** 40, 3n], 'int64').toArray()).toEqual([-1n, 2n ** 40n, 3n]);
    expect(
      View.fromArray(
        [
          [1, 2],
          [3, 4],
        ],
        'int8_x2',
      ).shape,
    ).toEqual([2]);
  });

  test.each([[[[1, 2], [3]]], [[[1], 2]], [[1, [2]]], [[[1], [[2]]]], [[[], [1]]]])(
    'refuses the ragged %j',
    (values) => {
      expectError(() => View.fromArray(values), 'ERR_LAYOUT', /ragged.* at \[1/);
    },
  );

  test.each([
    [
      [
        [0, 1],
        [2, 256],
      ],
      'uint8',
      'ERR_OVERFLOW',
      /at \[1, 1\]: 256/,
    ],
    [[2 ** 31], 'int32', 'ERR_OVERFLOW', /int32/],
    [[2n ** 63n], 'int64', 'ERR_OVERFLOW', /int64/],
    [[1.5], 'int64', 'ERR_ARGUMENT', /whole/],
    [[1, null], undefined, 'ERR_ARGUMENT', /at \[1\].*null/],
    [['1'], undefined, 'ERR_ARGUMENT', /number/],
    [new Array(2), 'int16', 'ERR_ARGUMENT', /undefined/],
  ])('refuses %o as %s', (values, dtype, code, message) => {
    expectError(() => View.fromArray(values, dtype), code, message);
  });

  test('refuses a list that holds itself, or that stands for too much, and is quick with empty ones', () => {
    const cycle = [];
    cycle.push(cycle);
    expectError(() => View.fromArray(cycle), 'ERR_LAYOUT', /64/);
    const repeated = (inner) => Array(1e5).fill(Array(1e5).fill(Array(1e5).fill(inner)));
    expect(() => View.fromArray(repeated(0))).toThrow(/cannot allocate/);
    expect(View.fromArray(repeated([]), 'int8').shape).toEqual([1e5, 1e5, 1e5, 0]);
  });
});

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

  test.each([1, 20])('cast %d lists as they cast arrays', (count) => {
    const lists = Array(count).fill([1.5, 300]);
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
    const before = memoryStats();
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

describe('equals', () => {
  test('goes by shape, dtype and values, in any layout', () => {
    const view = matrix();
    const same = [view.copy({ order: 'F' }), view.toArray()];
    const other = [
      view.reshaped([2, 3]),
      view.copy({ dtype: 'uint32' }),
      view.sliced('::-1'),
      [[0.5]],
      null,
    ];
    expect([...same, ...other].map((each) => view.equals(each))).toEqual([
      true,
      true,
      false,
      false,
      false,
      false,
      false,
    ]);
    expect(View.zeros([0, 2], 'int8').equals(View.zeros([0, 3], 'int8'))).toBe(false);
  });

  test('takes any NaN for another, -0 for 0, any true byte for another, and ignores padding', () => {
    const of = (bytes, dtype) => View.fromTypedArray(bytes, { dtype });
    expect(
      of(Uint32Array.of(0x7fc00000, 0), 'float32').equals(
        of(Uint32Array.of(0xffc00001, 2 ** 31), 'float32'),
      ),
    ).toBe(true);
    expect(of(Uint8Array.of(1), 'bool').equals(of(Uint8Array.of(2), 'bool'))).toBe(true);
    const record = (at) => of(new Uint8Array(16).fill(1, at, at + 1), RECORD);
    expect([record(8).equals(record(9)), record(8).equals(record(11))]).toEqual([true, false]);
  });

  test('finds one difference anywhere in a large array', () => {
    const [a, b] = [
      View.zeros([3, 700_001], 'int16'),
      View.zeros([3, 700_001], 'int16', { order: 'F' }),
    ];
    expect(a.equals(b)).toBe(true);
    for (const index of [
      [0, 0],
      [1, 524_288],
      [-1, -1],
    ]) {
      b.set(index, 1);
      expect(a.equals(b)).toBe(false);
      b.set(index, 0);
    }
  });
});

test('toEqual tells views apart by shape and values', () => {
  const makers = [7, 8, [7], [[7]], [7, 8], [[7, 8]], [[7], [8]], [NaN, 7], [], [[]], [[], []]].map(
    (values) => () => View.fromArray(values),
  );
  makers.push(
    () => View.zeros([0, 2], 'float64'),
    () => View.zeros([0, 3], 'float64'),
  );
  for (const a of makers) {
    for (const b of makers) (a === b ? expect(a()) : expect(a()).not).toEqual(b());
  }
});

test('expect gives the view itself, or says what differs', () => {
  const view = matrix();
  expect([view.expect('int32'), view.expect('<i4', [null, 2])].every((each) => each === view)).toBe(
    true,
  );
  expectError(() => view.expect('float32'), 'ERR_DTYPE', /expected float32, got int32/);
  for (const shape of [[3], [null, 3], [3, 2, null]])
    expectError(() => view.expect('int32', shape), 'ERR_LAYOUT', /got \[3, 2\]/);
  for (const shape of [3, [-1, 2], ['3', 2]])
    expectError(() => view.expect('int32', shape), 'ERR_ARGUMENT');
});

test('JSON has the dtype, shape and values, which fromArray reads back', () => {
  expect(JSON.stringify(View.fromArray([[2n ** 62n + 1n]]))).toBe(
    '{"dtype":"int64","shape":[1,1],"data":[["4611686018427387905"]]}',
  );
  const records = View.fromArray([{ id: -1n, tag: Uint8Array.of(1, 2) }], RECORD);
  const others = [
    View.fromArray(2n ** 64n - 1n, 'uint64'),
    View.fromArray([{ re: 1, im: 2 }], 'complex64'),
    View.fromArray([true]),
  ];
  for (const view of [matrix().permuted([1, 0]), records, records.field('tag'), ...others]) {
    const { data, dtype } = JSON.parse(JSON.stringify(view));
    expect(View.fromArray(data, dtype).equals(view), `${view}`).toBe(true);
  }
});

test('iteration gives borrowed rows, then elements, and needs an axis', () => {
  const view = matrix();
  expect([...view].map((row) => [row.isOwner, ...row])).toEqual([
    [false, 0, 1],
    [false, 2, 3],
    [false, 4, 5],
  ]);
  expect(() => [...view.sliced(0, 0)]).toThrow(TypeError);
});

test('a shape may leave one extent to the bytes', () => {
  const of = (shaping) => View.fromTypedArray(new Int16Array(12), shaping);
  expect([of({ shape: [-1, 3] }).shape, of({ shape: [2, -1], offset: 2 }).shape]).toEqual([
    [4, 3],
    [2, 5],
  ]);
  for (const shaping of [{ shape: [-1, 5] }, { shape: [-1, -1] }, { shape: [-1], strides: [2] }])
    expectError(() => of(shaping), 'ERR_LAYOUT');
});

test('round is for every copy, and leaves floats and the default alone', async () => {
  const source = View.fromArray([0.5, 1.5, -1.75]);
  const to = () => View.zeros([3], 'int64');
  const options = { cast: true, round: 'nearest' };
  for (const result of [to().copyFrom(source, options), await source.copyToAsync(to(), options)]) {
    expect(result.toArray()).toEqual([0n, 2n, -2n]);
  }
  expect(source.copy({ dtype: 'int8' }).toArray()).toEqual([0, 1, -1]);
  expect(source.copy({ dtype: 'float32', round: 'nearest' }).toArray()).toEqual([0.5, 1.5, -1.75]);
  expect(source.copy({ dtype: 'bool', round: 'nearest' }).toArray()).toEqual([true, true, true]);
  expect(View.fromArray([3, 5], 'uint8').copy({ scale: 0.5, round: 'nearest' }).toArray()).toEqual([
    2, 2,
  ]);
  expectError(() => source.copy({ round: true }), 'ERR_ARGUMENT', /nearest/);
});

test('an abort discards a share token that nobody took, and spares one that was', () => {
  const [stop, view] = [new AbortController(), matrix()];
  const [unused, used] = [view.share(stop), view.share(stop)];
  const taken = View.fromShared(used);
  stop.abort('why');
  expectError(() => View.fromShared(unused), 'ERR_CLOSED');
  expect(taken.equals(view)).toBe(true);
  expect(() => view.share(stop)).toThrow('why');
  expectError(() => view.share({ signal: {} }), 'ERR_ARGUMENT');
});
