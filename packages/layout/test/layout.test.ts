import { inspect } from 'node:util';
import { dtype, StridedLayout, slice } from '@strided/layout';
import { describe, expect, test } from 'vitest';
import { expectRefusal } from './support/helpers.js';

const { dense, denseLike, fromBytes } = StridedLayout;
const summary = (layout) => [layout.shape, layout.strides, layout.sliceOffset];

describe('inputs that have broken other libraries', () => {
  test('an axis of length 1 never blocks a merge', () => {
    const layout = new StridedLayout([2, 1, 3], [3, 77, 1], 4);
    expect(summary(layout.reshaped([6]))).toEqual([[6], [1], 0]);
    expect(summary(layout.flattened())).toEqual([[6], [1], 0]);
  });

  test('repacking keeps the byte count when neither size divides the other', () => {
    expect(dense([6], 4).repacked(6).shape).toEqual([4]);
    expect(dense([6], 6).repacked(4).shape).toEqual([9]);
  });

  test('the widest itemsize of 5-byte items covers the same bytes', () => {
    const layout = dense([8], 5);
    expect(layout.maxCompatibleItemsize()).toBe(8);
    expect(layout.repacked(8).requiredSizeInBytes()).toBe(40);
  });

  test('null strides equal the same strides written out', () => {
    const implicit = new StridedLayout([2, 3], null, 4);
    expect(implicit.strides).toEqual([3, 1]);
    expect(implicit.equals(new StridedLayout([2, 3], [3, 1], 4))).toBe(true);
  });

  test('one record of int32 and int8 needs 5 bytes', () => {
    const { itemsize } = dtype([
      ['a', 'int32'],
      ['b', 'int8'],
    ]);
    expect(dense([1], itemsize).requiredSizeInBytes()).toBe(5);
  });

  test('a field of packed records works in bytes, and refuses to count elements', () => {
    const field = fromBytes([2], [12], 8, 4);
    expect(field.sliced('::-1').offsetInBytesOf(0)).toBe(16);
    expect(field.byteBounds).toEqual([4, 24]);
    expect(field.requiredSizeInBytes()).toBe(24);
    expect([field.isUnique, field.isContiguousAny]).toEqual([true, false]);
    expectRefusal(() => field.strides, 'ERR_LAYOUT', '[12]', 'stridesInBytes');
    for (const name of ['sliceOffset', 'offsetBounds', 'minOffset', 'maxOffset']) {
      expectRefusal(() => field[name], 'ERR_LAYOUT', '8 bytes');
    }
    expectRefusal(() => field.offsetOf(1), 'ERR_LAYOUT', 'offsetInBytesOf');
  });

  test('the stride of an axis shorter than 2 need not be whole', () => {
    const layout = fromBytes([10, 5, 1], [8, 80, 4], 8);
    expect(layout.strides).toEqual([1, 10, 0]);
    expect(layout.isContiguousF).toBe(true);
    expect(fromBytes([0, 5], [3, 7], 8).strides).toEqual([0, 0]);
  });

  test('an empty layout is contiguous and takes no bytes', () => {
    for (const layout of [dense([1, 8, 0, 128], 4), new StridedLayout([2, 0], [-7, 3], 4, 9)]) {
      expect([layout.isContiguousC, layout.isContiguousF, layout.isUnique]).toEqual([
        true,
        true,
        true,
      ]);
      expect([layout.volume, layout.requiredSizeInBytes()]).toEqual([0, 0]);
      expect(layout.offsetBounds).toEqual([0, -1]);
    }
  });

  test('nothing wraps at 32 bits', () => {
    const layout = new StridedLayout([2, 65536, 65536], [2 ** 32, 65536, 1], 4);
    expect(layout.isContiguousC).toBe(true);
    expect(layout.offsetOf(-1, -1, -1)).toBe(2 ** 33 - 1);
    expect(layout.requiredSizeInBytes()).toBe(2 ** 35);
    expect(summary(layout.reshaped([-1]).sliced('::-3'))).toEqual([
      [2863311531],
      [-3],
      2 ** 33 - 1,
    ]);
    expect(layout.flattened().repacked(1).shape).toEqual([2 ** 35]);
  });

  test('a huge step leaves one element and no overflowed stride', () => {
    const sliced = new StridedLayout([5], [2 ** 50], 1).sliced(slice(null, null, 2 ** 20));
    expect(summary(sliced)).toEqual([[1], [2 ** 50], 0]);
  });

  test('strides that do not matter never overflow', () => {
    const wide = new StridedLayout([2], [2 ** 52 + 1], 1);
    const empty = new StridedLayout([0, 9], [1, 2 ** 52], 1);
    for (const layout of [wide.unsqueezed(0), wide.reshaped([1, 2]), empty.sliced(':, 4::4')]) {
      expect([...layout.strides, layout.sliceOffset].every(Number.isSafeInteger)).toBe(true);
    }
  });
});

describe('construction', () => {
  test('dense strides follow the order', () => {
    expect(dense([5, 3, 7], 2).stridesInBytes).toEqual([42, 14, 2]);
    expect(dense([5, 3, 7], 2, 'F').strides).toEqual([1, 5, 15]);
    expect(dense([5, 3, 7], 2, [2, 0, 1]).strides).toEqual([3, 1, 15]);
    expect(dense([5, 3, 7], 2, [-1, 0, 1]).strideOrder).toEqual([2, 0, 1]);
  });

  test('denseLike keeps the order of axes, and drops gaps and the offset', () => {
    const layout = dense([5, 6], 4, 'F').sliced('1:, ::-2');
    expect(summary(denseLike(layout))).toEqual([[4, 3], [1, 4], 0]);
    expect(denseLike(layout, 'C').strides).toEqual([3, 1]);
    expect([layout.isDense, layout.toDense().isDense]).toEqual([false, true]);
  });

  test('a contiguous layout with an offset is not dense', () => {
    const layout = dense([4, 3], 4).sliced('1:');
    expect([layout.isContiguousAny, layout.isDense]).toEqual([true, false]);
    expect(layout.offsetBounds).toEqual([3, 11]);
  });

  test('no axes means one element', () => {
    const scalar = new StridedLayout([], null, 8, 2);
    expect([scalar.volume, scalar.offsetOf(), scalar.requiredSizeInBytes()]).toEqual([1, 2, 24]);
  });

  test('64 axes work', () => {
    const axes = Array.from({ length: 64 }, (_, axis) => 63 - axis);
    const layout = dense(Array(64).fill(1).fill(2, 60), 1);
    expect(layout.permuted(axes).isContiguousF).toBe(true);
    expect(layout.flattenedAxisMask()).toBe(2n ** 64n - 2n);
  });

  test('changing an array after passing it in changes nothing', () => {
    const [shape, strides, axes] = [
      [2, 3],
      [3, 1],
      [0, 1],
    ];
    const base = new StridedLayout(shape, strides, 1);
    const layouts = [
      base,
      fromBytes(shape, strides, 1),
      dense(shape, 1, axes),
      base.reshaped(shape),
      base.broadcastTo(shape),
      base.permuted(axes),
    ];
    for (const list of [shape, strides, axes]) list.fill(9);
    for (const layout of layouts) expect(summary(layout)).toEqual([[2, 3], [3, 1], 0]);
  });

  test('an entry is read once, so a getter cannot swap it after the check', () => {
    const answers = [3, -1];
    const shape = Object.defineProperty([0], 0, { get: () => answers.shift() });
    expect(dense(shape, 1).shape).toEqual([3]);
  });

  test('derived arrays are frozen and built once', () => {
    const layout = dense([2, 3], 4);
    for (const name of ['shape', 'strides', 'stridesInBytes', 'strideOrder', 'offsetBounds']) {
      expect(Object.isFrozen(layout[name])).toBe(true);
      expect(layout[name]).toBe(layout[name]);
    }
  });

  test('-0 never comes out', () => {
    const layout = new StridedLayout([-0, 2], [-0, -0], 4, -0);
    expect(summary(layout)).toEqual([[0, 2], [0, 0], 0]);
    expect(layout.reshaped([-0]).shape).toEqual([0]);
    const repeated = new StridedLayout([3, 2], [0, -1], 4).sliced('::-1, -0:');
    expect([...summary(repeated), repeated.offsetOf(-0, 0), repeated.maxOffset]).toEqual([
      [3, 2],
      [0, -1],
      0,
      0,
      0,
    ]);
  });
});

describe('operations', () => {
  const cube = dense([4, 5, 6], 4);

  test('strings, slices and numbers mix', () => {
    const expected = [[2, 1, 6], [60, 0, -1], 47];
    expect(summary(cube.sliced('1::2, 2, None, ::-1'))).toEqual(expected);
    expect(summary(cube.sliced(slice(1, null, 2), '2, newaxis,', '...', ' : : -1 '))).toEqual(
      expected,
    );
  });

  test('an empty slice keeps the offset of its parent', () => {
    expect(cube.sliced(1).sliced('5:, 3').sliceOffset).toBe(30);
  });

  test('equality ignores only the strides that place no element', () => {
    const row = new StridedLayout([1, 3], [7, 1], 4);
    expect(row.equals(dense([1, 3], 4))).toBe(true);
    const others = [
      dense([3], 4),
      dense([3, 1], 4),
      fromBytes([1, 3], [4, 4], 2),
      new StridedLayout([1, 3], [7, 2], 4),
      new StridedLayout([1, 3], null, 4, 1),
      row.toJSON(),
      null,
    ];
    expect(others.filter((other) => row.equals(other))).toEqual([]);
  });

  test('a combined mask flattens two layouts alike', () => {
    const other = dense([4, 5, 6], 4, [1, 2, 0]);
    const mask = cube.flattenedAxisMask() & other.flattenedAxisMask();
    expect(mask).toBe(0b100n);
    expect(summary(cube.flattened({ mask }))).toEqual([[4, 30], [30, 1], 0]);
    expect(summary(other.flattened({ mask }))).toEqual([[4, 30], [1, 4], 0]);
    expect(cube.flattened({ mask, endAxis: 1 }).shape).toEqual([4, 5, 6]);
  });

  test('a single axis needs no array, and a new axis gets the dense stride', () => {
    expect(cube.unsqueezed(1).strides).toEqual([30, 30, 6, 1]);
    expect(cube.unsqueezed([0, -1]).squeezed(-1).shape).toEqual([1, 4, 5, 6]);
  });

  test('repacking checks the alignment of every item when given an address', () => {
    const rows = dense([2, 6], 4).sliced(':, :4');
    expect(rows.repacked(16).stridesInBytes).toEqual([24, 16]);
    expectRefusal(() => rows.repacked(16, { dataPtr: 64n }), 'ERR_LAYOUT', '0x40', '16 bytes');
    expectRefusal(() => rows.repacked(8, { dataPtr: 68n }), 'ERR_LAYOUT', '0x44');
    expect(rows.sliced(':, 1:3').repacked(8, { dataPtr: 68n, keepDim: false }).shape).toEqual([2]);
  });

  test('the widest itemsize heeds the limit, the address, the offset and the axis', () => {
    const square = dense([8, 8], 2);
    expect(square.maxCompatibleItemsize()).toBe(16);
    expect(square.maxCompatibleItemsize({ maxItemsize: 4 })).toBe(4);
    expect(square.maxCompatibleItemsize({ dataPtr: 2n ** 63n + 8n })).toBe(8);
    expect(square.sliced(':, 2:6').maxCompatibleItemsize()).toBe(4);
    expect(square.maxCompatibleItemsize({ axis: 0 })).toBe(2);
    expect(dense([3], 5).maxCompatibleItemsize()).toBe(5);
    expect(dense([3], 32).maxCompatibleItemsize()).toBe(16);
  });
});

test('a reversed axis reaches below element zero, and a broadcast repeats only if it has elements', () => {
  const layout = fromBytes([3, 4], [32, -8], 8, 24);
  expect([...layout.byteBounds, layout.offsetInBytesOf(1, -1)]).toEqual([0, 96, 32]);
  const shapes = [
    [1, 3, 4],
    [2, 3, 4],
    [0, 2, 3, 4],
  ];
  expect(shapes.map((to) => layout.broadcastTo(to).isUnique)).toEqual([true, false, true]);
});

test('a layout prints on one line, in bytes when elements will not do', () => {
  expect(inspect(dense([3, 4], 4).sliced('1:'))).toBe(
    'StridedLayout { shape: [2, 4], strides: [4, 1], itemsize: 4, sliceOffset: 4 }',
  );
  expect(`${fromBytes([2], [5], 4, 1)}`).toBe(
    'StridedLayout { shape: [2], stridesInBytes: [5], itemsize: 4, sliceOffsetInBytes: 1 }',
  );
  expect(inspect(slice(1, null, -1))).toBe('slice(1, null, -1)');
  expect(JSON.stringify(dense([2], 4))).toBe(
    '{"shape":[2],"stridesInBytes":[4],"itemsize":4,"sliceOffsetInBytes":0}',
  );
});
