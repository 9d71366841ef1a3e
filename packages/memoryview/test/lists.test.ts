import { StridedMemoryView as View } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { expectError, expectRejection } from '../../../test/support/errors.js';
import { summary } from './support.js';

describe.each(['stack', 'concat'] as const)('%s', (name) => {
  const join = (arrays, options) => [...View[name](arrays, options).flattened()];

  test.each([
    [[300, -1], 'uint8', 'ERR_OVERFLOW'],
    [[300n, -1n], 'uint8', 'ERR_OVERFLOW'],
    [[0, 40_000], '>i2', 'ERR_OVERFLOW'],
    [[0, 2 ** 31], 'int32', 'ERR_OVERFLOW'],
    [[0n, 2n ** 63n], 'int64', 'ERR_OVERFLOW'],
    [[0n, -1n], 'uint64', 'ERR_OVERFLOW'],
    [[0, 1.5], 'int64', 'ERR_ARGUMENT'],
    [[0, NaN], 'uint8', 'ERR_ARGUMENT'],
    [[0, 2], 'bool', 'ERR_ARGUMENT'],
  ])(
    'refuses the list %o as %s, as fromArray does, and leaves out alone',
    async (list, dtype, code) => {
      const out = View.zeros(name === 'stack' ? [2, 2] : [4], dtype);
      expectError(() => View.fromArray(list, dtype), code);
      expectError(() => join([[1, 1], list], { dtype }), code, /^array 1: at \[\d\]/);
      expectError(() => join([[1, 1], list], { out }), code);
      expectError(() => join([[[1, 1]], [list]], { dtype }), code);
      await expectRejection(View[`${name}Async`]([[1, 1], list], { out }), code);
      expect(out.equals(View.zeros(out.shape, dtype))).toBe(true);
    },
  );

  test('takes bigints and booleans that fit', () => {
    expect(
      join(
        [
          [255n, 0n],
          [true, false],
        ],
        { dtype: 'uint8' },
      ),
    ).toEqual([255, 0, 1, 0]);
    expect(join([[2n], [true]], { dtype: 'float16' })).toEqual([2, 1]);
    expect(join([[2n ** 63n - 1n]], { dtype: 'int64', round: 'nearest' })).toEqual([
      2n ** 63n - 1n,
    ]);
  });

  test('rounds a fraction only when told how', () => {
    expect(join([[1.5, 255.4]], { dtype: 'uint8', round: 'nearest' })).toEqual([2, 255]);
    expect(join([[1.5, 255.9]], { dtype: 'uint8', round: 'truncate' })).toEqual([1, 255]);
    expectError(() => join([[255.5]], { dtype: 'uint8', round: 'nearest' }), 'ERR_OVERFLOW');
    expectError(() => join([[256n]], { dtype: 'uint8', round: 'nearest' }), 'ERR_OVERFLOW');
  });

  test('holds a scaled value to the range after scaling', () => {
    expect(join([[0.5], [1]], { dtype: 'uint8', scale: 255 })).toEqual([127, 255]);
    expect(join([[510]], { dtype: 'uint8', scale: 0.5 })).toEqual([255]);
    expectError(
      () => join([[1], [2]], { dtype: 'uint8', scale: 255 }),
      'ERR_OVERFLOW',
      '2, which becomes 510',
    );
    expectError(() => join([Uint8Array.of(9), [1]], { bias: -2 }), 'ERR_OVERFLOW');
    expectError(() => join([[NaN]], { dtype: 'uint8', scale: 2 }), 'ERR_ARGUMENT');
  });

  test('casts arrays by the rules of a copy', () => {
    const arrays = [Float64Array.of(300, -1), Int16Array.of(300, -1)];
    expect(join(arrays, { dtype: 'uint8' })).toEqual([255, 0, 44, 255]);
  });
});

test('each value of a list is held to the range under its own scale', () => {
  const options = { dtype: 'uint8', scale: [1, 100], scaleAxis: -1 };
  expect(View.stack([[200, 2]], options).toArray()).toEqual([[200, 200]]);
  expect(View.stack([[200], [2]], { ...options, axis: 1 }).toArray()).toEqual([[200, 200]]);
  expect(View.concat([[200], [2]], options).toArray()).toEqual([200, 200]);
  expectError(() => View.stack([[2, 200]], options), 'ERR_OVERFLOW');
  expectError(() => View.concat([[2], [200]], options), 'ERR_OVERFLOW');
  const padded = (side) => View.stack([[1, 1], [200]], { ...options, pad: { side } });
  expect(padded('end').toArray()).toEqual([
    [1, 100],
    [200, 0],
  ]);
  expectError(() => padded('start'), 'ERR_OVERFLOW');
});

test('a padding value or an index that does not fit is refused', () => {
  const pad = (value) => View.stack([[1], [1, 2]], { dtype: 'uint8', pad: { value } });
  expectError(() => pad(-100), 'ERR_OVERFLOW');
  expectError(() => pad(0.5), 'ERR_ARGUMENT');
  const table = View.fromArray([1, 2]);
  expectError(() => table.take([0.5]), 'ERR_ARGUMENT');
  expectError(() => table.take([2n ** 64n]), 'ERR_OVERFLOW');
  expectError(() => table.take([2 ** 32]), 'ERR_BOUNDS');
});

describe('an empty list has the axes of the others', () => {
  const boxes = [[1, 2, 3, 4]];
  const none = [[0, 0, 0, 0]];

  test('in a padded stack', async () => {
    expect(summary(View.stack([boxes, []], { pad: {} }))).toEqual([
      'float64',
      [2, 1, 4],
      [boxes, none],
    ]);
    const late = await View.stackAsync([[], View.fromArray(boxes, 'int8')], {
      pad: { value: -1, side: 'start' },
    });
    expect(summary(late)).toEqual(['int8', [2, 1, 4], [[[-1, -1, -1, -1]], boxes]]);
    expect(View.stack([[], boxes], { pad: {}, axis: -1 }).shape).toEqual([1, 4, 2]);
    expect(View.stack([[[], []], [boxes]], { pad: {} }).shape).toEqual([2, 2, 1, 4]);
    expect(
      View.stack(
        [boxes, []].map((list) => View.fromArray(list)),
        { pad: {} },
      ).shape,
    ).toEqual([2, 1, 4]);
  });

  test('or those of out, if all are empty', () => {
    const out = View.zeros([2, 1, 4], 'float32').fill(9);
    expect(View.stack([[], []], { pad: {}, out }).toArray()).toEqual([none, none]);
  });

  test('in concat', () => {
    expect(View.concat([[], boxes, []]).toArray()).toEqual(boxes);
    expect(View.concat([[[]], boxes], { axis: 1 }).toArray()).toEqual(boxes);
  });

  test('but a list with values does not, and no padding is added unasked', () => {
    expectError(() => View.stack([boxes, [1]], { pad: {} }), 'ERR_LAYOUT', 'as many axes');
    expectError(() => View.stack([boxes, []]), 'ERR_LAYOUT', '{ pad: {} }');
  });
});
