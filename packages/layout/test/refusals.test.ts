import { dtype, StridedError, StridedLayout, slice } from '@strided/layout';
import { byteOffsetOf, describe as render } from '@strided/layout/internal';
import { describe, expect, test } from 'vitest';
import { expectRefusal } from './support/helpers.js';

const { dense, denseLike, fromBytes } = StridedLayout;
const matrix = dense([3, 4], 4);
const ones = (count) => Array(count).fill(1);
const record = (...fields) => dtype(fields);
const placed = (offset, itemsize, options) =>
  dtype({ fields: [{ name: 'a', dtype: 'int32', offset }], itemsize }, options);
const endless = [];
endless.push(['self', endless]);

const REFUSALS = {
  ERR_ARGUMENT: {
    'a shape that is no array': [() => dense(3, 4), 'got 3'],
    'a fractional extent': [() => dense([2, 1.5], 4), '1.5 in [2, 1.5]'],
    'a NaN extent': [() => dense([Number.NaN], 4), 'NaN'],
    'an infinite extent': [() => dense([Infinity], 4), 'Infinity'],
    'a bigint extent': [() => dense([2n], 4), '2n'],
    'a string extent': [() => matrix.reshaped(['12']), "'12'"],
    'a hole in a shape': [() => matrix.broadcastTo(Array(2)), 'undefined'],
    'a fractional itemsize': [() => dense([2], 0.5), '0.5'],
    'strides left out': [() => new StridedLayout([2], undefined, 4), 'strides', 'undefined'],
    'a fractional stride': [() => new StridedLayout([2], [0.5], 4), '0.5'],
    'a fractional offset': [() => new StridedLayout([2], null, 4, 0.25), '0.25'],
    'K with nothing to follow': [() => dense([2], 4, 'K'), "got 'K'"],
    'denseLike of no layout': [() => denseLike({}), 'an object'],
    'a zero step': [() => slice(1, 2, 0), 'slice(1, 2, 0)'],
    'a zero step in a string': [() => matrix.sliced('::0'), 'step of 0'],
    'a fractional bound': [() => slice(0.5), '0.5'],
    'a fractional index': [() => matrix.sliced(1.5), '1.5'],
    'an array as an index': [() => matrix.sliced([0, 1]), '[0, 1]'],
    'undefined as an index': [() => matrix.sliced(undefined), 'undefined'],
    'a malformed string': [() => matrix.sliced('0, 1:2:3:4'), "'1:2:3:4'"],
    'an empty string': [() => matrix.sliced(''), "''"],
    'two ellipses': [() => matrix.sliced('...', '0, ...'), 'two ellipses'],
    'a NaN element index': [() => matrix.offsetOf(0, Number.NaN), 'NaN'],
    'an element index that is no array': [() => byteOffsetOf(matrix, 1), 'got 1'],
    'a fractional axis': [() => matrix.permuted([0, 0.5]), '0.5'],
    'a number as a mask': [() => matrix.flattened({ mask: 2 }), 'bigint', 'got 2'],
    'a number as options': [() => matrix.flattened(1), 'options', 'got 1'],
    'a negative address': [() => matrix.repacked(8, { dataPtr: -8n }), '-8n'],
    'a number as a flag': [() => matrix.repacked(8, { keepDim: 0 }), 'keepDim', 'got 0'],
    'a constructor as a dtype': [() => dtype(Float32Array), 'a function'],
    'null as a dtype': [() => dtype(null), 'null'],
  },
  ERR_LAYOUT: {
    'a negative extent': [() => dense([2, -1], 4), '-1 in [2, -1]'],
    'an itemsize of 0': [() => dense([2], 0), 'got 0'],
    'too few strides': [() => new StridedLayout([2, 3], [1], 4), '[1]', '[2, 3]'],
    '65 axes': [() => dense(ones(65), 1), '65'],
    '65 axes by reshaping': [() => dense([], 1).reshaped(ones(65)), '65'],
    '65 axes by slicing': [() => dense(ones(64), 1).sliced(null), '65'],
    '65 axes by unsqueezing': [() => dense(ones(64), 1).unsqueezed(0), '65'],
    'a repeated axis': [() => matrix.permuted([1, -1]), 'axis 1', '[1, -1]'],
    'a repeated axis above 31': [() => dense(ones(50), 1).squeezed([8, 40, 40]), 'axis 40'],
    'a short permutation': [() => dense([2, 3], 4, [0]), '[0]', '2 axes'],
    'a reshape that needs a copy': [
      () => dense([3, 4], 4, 'F').reshaped([12]),
      'cannot reshape [3, 4] with strides [1, 3] to [12] without copying; call contiguous() first',
    ],
    'a reshape to another volume': [() => matrix.reshaped([5, -1]), '[5, -1]', '12 elements'],
    'two unknown extents': [() => matrix.reshaped([-1, -1]), 'only one'],
    'an unknown extent beside 0': [() => dense([0], 4).reshaped([0, -1]), 'ambiguous'],
    'a broadcast that does not fit': [() => matrix.broadcastTo([3, 5]), '[3, 4] to [3, 5]'],
    'squeezing a long axis': [() => matrix.squeezed(0), 'length is 3'],
    'a backward range of axes': [
      () => matrix.flattened({ startAxis: 1, endAxis: 0 }),
      'startAxis 1',
    ],
    'repacking an axis with gaps': [() => matrix.repacked(2, { axis: 0 }), 'axis 0'],
    'repacking to a size that leaves bytes over': [() => matrix.repacked(5), '16 bytes'],
    'repacking no axes': [() => dense([], 4).repacked(2), 'unsqueezed'],
    'a limit that no repack can meet': [() => dense([], 32).maxCompatibleItemsize(), '16 or less'],
  },
  ERR_OVERFLOW: {
    'a volume past 2^53': [() => dense([2 ** 32, 2 ** 32, 16], 1), '[4294967296, 4294967296, 16]'],
    'huge extents beside 0': [() => dense([0, 2 ** 40, 2 ** 40], 1), '1099511627776'],
    'huge extents beside 0 in F order': [() => dense([0, 2 ** 40, 2 ** 40], 1, 'F'), '2^53'],
    'a huge empty reshape': [() => dense([0], 1).reshaped([2 ** 40, 2 ** 40, 0]), '2^53'],
    'a huge empty repack': [() => dense([2 ** 40, 0], 1).repacked(2 ** 40), '2^53'],
    'an extent of 2^53': [() => dense([2 ** 53], 1), '9007199254740992'],
    'a size past 2^53 bytes': [() => dense([2 ** 50], 8), 'itemsize 8'],
    'a huge broadcast': [() => matrix.broadcastTo([2 ** 50, 3, 4]), '1125899906842624'],
    'a stride past 2^53 bytes': [() => new StridedLayout([1], [2 ** 52], 4), '4503599627370496'],
    'a span past 2^53': [() => fromBytes([2, 2], [2 ** 52, -(2 ** 52)], 1), '-4503599627370496'],
    'a last byte past 2^53': [() => fromBytes([2], [1], 1, 2 ** 53 - 2), '9007199254740990'],
    'a first byte past -2^53': [() => fromBytes([3], [-1], 1, 2 - 2 ** 53), '-9007199254740990'],
    'a bound of 400 digits': [() => matrix.sliced(`:${'9'.repeat(400)}`), 'stop'],
    'a huge typestr': [() => dtype('|V9007199254740992'), '9007199254740992'],
    'a huge record': [() => record(['a', 'int8', 2 ** 52], ['b', 'int8', 2 ** 52]), '2^53'],
  },
  ERR_BOUNDS: {
    'an index past the end': [() => matrix.sliced(0, 4), 'index 4', 'axis 1', '-4 to 3'],
    'an index before the start': [() => matrix.offsetOf(-4, 0), 'index -4', '[3, 4]'],
    'too many indices': [() => matrix.sliced('0, 0, 0'), '3 indices'],
    'too few indices for an element': [() => matrix.offsetOf(1), '2 integers', '[1]'],
    'an axis out of range': [() => matrix.unsqueezed(3), 'axis 3', '-3 to 2'],
    'the size of a layout below 0': [
      () => new StridedLayout([3], [-1], 4).requiredSizeInBytes(),
      '-8',
    ],
  },
  ERR_DTYPE: {
    'an unknown name': [() => dtype('float33'), "'float33'"],
    'a name from Object.prototype': [() => dtype('constructor'), "'constructor'"],
    'half a byte': [() => dtype('float4_e2m1fn'), 'float4_e2m1fn_x2'],
    'objects in a record': [() => record(['a', '|O']), 'Python objects'],
    'a repeated field': [() => record(['a', 'int8'], ['a', 'int8']), "'a'"],
    'a field with no dtype': [() => record(['a']), "['a']"],
    'a record of no bytes': [() => record(), '0 bytes'],
    'a record that contains itself': [() => dtype(endless), '32'],
    'a field past the end': [() => placed(2, 5), '5 bytes', 'at least 6'],
    'a negative offset': [() => placed(-1, 8), 'offset -1'],
    'a misaligned offset': [() => placed(2, 8, { align: true }), 'offset 2', '4 bytes'],
    'overlapping fields': [
      () =>
        dtype({
          fields: [
            { name: 'a', dtype: 'int32' },
            { name: 'b', dtype: 'int8', offset: 3 },
          ],
        }),
      "'b' at offset 3",
    ],
  },
};

describe.each(Object.entries(REFUSALS))('%s, with the values', (code, cases) => {
  test.each(Object.entries(cases))('refuses %s', (_, [call, ...values]) => {
    expectRefusal(call, code, ...values);
  });
});

test('an error has a name, a code and a cause', () => {
  const cause = new Error('inner');
  const error = new StridedError('ERR_CUDA', 'outer', { cause });
  expect([error.name, error.code, error.cause]).toEqual(['StridedError', 'ERR_CUDA', cause]);
  expect(error.stack).toMatch(/^StridedError: outer/);
});

test('any value can be shown in a message, briefly', () => {
  const revoked = Proxy.revocable({}, {});
  revoked.revoke();
  const values = [[3, 4], 'a\nb', Symbol('s'), new Map(), Object.create(null), revoked.proxy];
  expect(values.map(render)).toEqual([
    '[3, 4]',
    "'a\\nb'",
    'Symbol(s)',
    'a Map',
    'an object',
    'an object',
  ]);
  for (const huge of [endless, Array(2 ** 32 - 1), 'x'.repeat(1e6), 10n ** 999n]) {
    expect(render(huge).length).toBeLessThan(300);
  }
});
