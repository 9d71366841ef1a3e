import { memoryStats } from '@strided/buffer';
import { StridedLayout, slice } from '@strided/layout';
import { StridedMemoryView } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { nativeTest } from '../../../test/support/declared.js';
import { expectError } from '../../../test/support/errors.js';
import { settledStats } from '../../../test/support/memory.mjs';
import { counting, memories, record } from './support.js';

const { from, fromTypedArray, zeros } = StridedMemoryView;

describe.each(memories)('a view of %s', (_, make) => {
  nativeTest('derives views that share its memory', () => {
    using view = make(2, 3);
    expect(view.sliced(1, slice(null, null, -2)).toArray()).toEqual([5, 3]);
    expect(view.permuted([1, 0]).toArray()).toEqual([
      [0, 3],
      [1, 4],
      [2, 5],
    ]);
    expect(view.reshaped([-1, 2]).get(-1, 0)).toBe(4);
    expect(view.unsqueezed(1).shape).toEqual([2, 1, 3]);
    expect(view.sliced('1:').squeezed().toArray()).toEqual([3, 4, 5]);
    view.flattened().set([4], -1);
    expect(view.get(1, 1)).toBe(-1);
    expect(view.sliced(1, 2).ptr).toBe(view.ptr + 20n);
    expectError(() => view.permuted([1, 0]).reshaped([6]), 'ERR_LAYOUT', 'contiguous()');
  });

  test('reads and writes the same values however often it is asked', () => {
    using view = make(40);
    for (let at = 0; at < 40; at++) {
      expect(view.get(at)).toBe(at);
      view.set([at], at * 2);
    }
    expect(view.toArray()).toEqual(Array.from({ length: 40 }, (_, at) => at * 2));
  });

  test('refuses bad indices and values, and changes nothing', () => {
    using view = make(2, 2);
    expectError(() => view.get(2, 0), 'ERR_BOUNDS', '2');
    expectError(() => view.get(0.5, 0), 'ERR_ARGUMENT', '0.5');
    expectError(() => view.set(0, 1), 'ERR_ARGUMENT', 'array');
    expectError(() => view.set([0, 0], '1'), 'ERR_ARGUMENT');
    expectError(() => view.fill({}), 'ERR_ARGUMENT');
    expect(view.toArray()).toEqual([
      [0, 1],
      [2, 3],
    ]);
  });

  test('reinterprets its bytes, within its buffer', () => {
    using view = make(2, 2);
    expect(view.view({ dtype: 'complex64' }).toArray()).toEqual([
      [{ re: 0, im: 1 }],
      [{ re: 2, im: 3 }],
    ]);
    expect(view.view({ dtype: 'uint32' }).get(0, 1)).toBe(0x3f800000);
    expect(view.view({ layout: new StridedLayout([2], [3], 4) }).toArray()).toEqual([0, 3]);
    expectError(() => view.view({ layout: StridedLayout.dense([5], 4) }), 'ERR_BOUNDS');
    expectError(() => view.view({ layout: StridedLayout.dense([1], 8) }), 'ERR_DTYPE');
  });

  test('is read-only once broadcast, and so is all that derives from it', () => {
    using owner = make(3);
    const view = owner.broadcastTo([2, 3]).sliced(0).view({ dtype: 'int32' });
    const writes = [
      () => view.set([0], 1),
      () => view.fill(1),
      () => view.copyFrom(new Int32Array(3)),
      () => view.retain().fill(1),
      () => view.borrow(() => {}),
    ];
    for (const write of writes) expectError(write, 'ERR_READONLY');
    view.toTypedArray().fill(1);
    expect(owner.toArray()).toEqual([0, 1, 2]);
    expect(view.borrow((array) => array[1], { copy: false })).toBe(0x3f800000);
  });

  test('ends its borrowers when closed, but not when they are', () => {
    const owner = make(2, 2);
    const [row, kept] = [owner.sliced(1), owner.sliced(1).retain()];
    row.close();
    owner.buffer.close();
    expect([row.isOwner, row.get(0)]).toEqual([false, 2]);
    owner.close();
    const uses = [
      'toArray',
      'toTypedArray',
      'copy',
      'retain',
      'flattened',
      'view',
      'share',
      '__dlpack__',
    ];
    for (const use of uses) expectError(() => row[use](), 'ERR_CLOSED');
    expectError(() => row.get(0), 'ERR_CLOSED');
    expectError(() => row.ptr, 'ERR_CLOSED');
    expect([row.closed, row.shape, kept.toArray()]).toEqual([true, [2], [2, 3]]);
  });

  test('aliases as a typed array only what is contiguous, aligned and writable', () => {
    using view = make(2, 2);
    view.sliced(1).toTypedArray()[0] = 9;
    view.toTypedArray({ copy: true })[0] = 9;
    expect(view.toArray()).toEqual([
      [0, 1],
      [9, 3],
    ]);

    const transposed = view.permuted([1, 0]);
    expect(transposed.toTypedArray()).toEqual(Float32Array.of(0, 9, 1, 3));
    expectError(() => transposed.toTypedArray({ copy: false }), 'ERR_LAYOUT', 'contiguous()');

    const unaligned = view.view({ layout: StridedLayout.fromBytes([1], [4], 4, 1) });
    expect(unaligned.toTypedArray()[0]).toBe(unaligned.get(0));
    expectError(() => unaligned.toTypedArray({ copy: false }), 'ERR_LAYOUT', 'aligned');

    view.broadcastTo([1, 2, 2]).toTypedArray({ copy: false })[0] = 5;
    expect(view.get(0, 0)).toBe(5);
  });

  test('gathers a large strided array in C order', () => {
    using view = make(30, 40);
    const transposed = view.permuted([1, 0]);
    expect([...transposed.toTypedArray()]).toEqual(transposed.toArray().flat());
  });

  test('refuses to lend to asynchronous code', () => {
    using view = make(2);
    expectError(() => view.borrow(async () => {}), 'ERR_ARGUMENT', 'promise');
    expectError(() => view.borrow(() => Promise.resolve()), 'ERR_ARGUMENT', 'promise');
  });
});

nativeTest(
  'typed arrays of native memory outlive their view, and import as the original allocation',
  () => {
    const view = counting(4).copy();
    const [array, { ptr }, before] = [view.toTypedArray(), view, settledStats()];
    expect(view.toTypedArray().buffer).toBe(array.buffer);
    view.close();
    using again = from(array.subarray(1));
    expect([again.ptr, again.toArray()]).toEqual([ptr + 4n, [1, 2, 3]]);
    using shared = StridedMemoryView.fromShared(again.share({ copy: false }));
    expect([shared.ptr, memoryStats()]).toEqual([ptr + 4n, before]);
  },
);

nativeTest(
  'borrowed arrays of native memory are detached afterwards, so that close() frees at once',
  () => {
    const before = settledStats().allocations;
    const view = zeros([4], 'int32');
    const escaped = view.borrow((array) => array.fill(6));
    expect([escaped.length, view.get(3)]).toEqual([0, 6]);
    view.close();
    expect(memoryStats().allocations).toBe(before);
  },
);

test("borrow leaves JavaScript's own array attached", () => {
  const array = Uint8Array.of(1, 2);
  expect(from(array).borrow((lent) => lent.buffer)).toBe(array.buffer);
  expect(array.length).toBe(2);
});

test.each([
  ['bool', Uint8Array.of(1)],
  ['complex64', Float32Array.of(1, 0)],
  ['int64', BigInt64Array.of(1n)],
])('a %s 1 comes in the typed array that holds its value', (name, expected) => {
  expect(zeros([1], name).fill(1).toTypedArray()).toEqual(expected);
});

test('nested arrays too large for the heap are refused', () => {
  expectError(
    () =>
      counting(1)
        .broadcastTo([2 ** 20, 2 ** 20])
        .toArray(),
    'ERR_OUT_OF_MEMORY',
  );
  expectError(() => zeros([2 ** 31, 0], 'int8').toArray(), 'ERR_OUT_OF_MEMORY');
});

describe('records', () => {
  test('of 5 bytes work at an odd offset of a pooled Buffer', () => {
    const pooled = Buffer.allocUnsafe(24).fill(0xee);
    const view = fromTypedArray(pooled.subarray(3, 23), { dtype: record });
    view.fill({ a: -1, b: 1 });
    view.set([2], { a: 70000, b: -3 });
    view.field('b').sliced('::3').fill(9);
    expect([pooled[2], pooled.readInt32LE(13), pooled[23]]).toEqual([0xee, 70000, 0xee]);
    expect(view.field('a').layout.stridesInBytes).toEqual([5]);
    expectError(() => view.field('a').strides, 'ERR_LAYOUT');
    expect(view.field('a').toTypedArray()).toEqual(Int32Array.of(-1, -1, 70000, -1));
    using reversed = view.sliced(':1:-1').copy();
    expect(reversed.buffer.size).toBe(10);
    expect(reversed.toArray()).toEqual([
      { a: -1, b: 9 },
      { a: 70000, b: -3 },
    ]);
  });

  test('give nested and sub-array fields', () => {
    using view = zeros(
      [2],
      [
        ['id', 'uint8'],
        ['at', [['xy', 'float32', [2]]]],
      ],
    );
    view.field('at').field('xy').copyFrom(counting(2, 2));
    expect(view.get(1)).toEqual({ id: 0, at: { xy: [2, 3] } });
    expectError(() => view.field('name'), 'ERR_DTYPE', 'id');
    expectError(() => view.field('id').field('id'), 'ERR_DTYPE', 'no record');
  });
});
