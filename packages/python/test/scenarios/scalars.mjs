// NumPy's scalars are primitives wherever they cross, and operators never compute on an array's text.
import assert from 'node:assert/strict';
import { StridedMemoryView as View } from '@strided/memoryview';
import { byEveryRoute } from '../routes.mjs';
import { python } from '../setup.mjs';

const py = python();
py.exec('import decimal, fractions, pathlib, ml_dtypes, numpy as np, pandas as pd');
const np = py.eval('np');

for (const [source, expected] of [
  ['np.isnan(1.5)', false],
  ['np.any(np.zeros(2))', false],
  ['np.True_', true],
  ['np.array(False)', false],
  ['np.array(True).view(np.recarray)', true],
  ['np.argmax([1, 5, 2])', 1],
  ...['int8', 'int16', 'int32', 'longlong'].map((type) => [`np.${type}(-3)`, -3]),
  ...['uint8', 'uint16', 'uint32', 'uint64'].map((type) => [`np.${type}(3)`, 3]),
  ['np.int64(2**53 + 1)', 2n ** 53n + 1n],
  ['np.uint64(2**64 - 1)', 2n ** 64n - 1n],
  ['np.float16(-0.0)', -0],
  ['np.float32(0.1)', Math.fround(0.1)],
  ['np.float32("nan")', Number.NaN],
  ['ml_dtypes.bfloat16(1.5)', 1.5],
  ['ml_dtypes.int4(-2)', -2],
  ['pd.Series([1, 2]).sum()', 3],
  ['pd.Series([1, 2]).isna().any()', false],
]) {
  for (const [route, value] of await byEveryRoute(source)) {
    assert.equal(value, expected, `${source} by ${route}`);
  }
}

// What no primitive holds, or what has axes, stays a proxy.
for (const source of [
  'np.longdouble(1)',
  'np.complex64(1)',
  'np.timedelta64(1, "s")',
  'np.datetime64("2020-01-01")',
  'np.array(0)',
  'np.array([False])',
  'np.ma.array(False, mask=True)',
]) {
  for (const [route, value] of await byEveryRoute(source)) {
    assert.equal(typeof value, 'function', `${source} by ${route}`);
  }
}
const lent = py.eval('lambda view: view')(View.zeros([], 'bool'));
assert.equal(View.from(lent).get(), false);
assert.equal(np.arange(4).mean().toFixed(2), '1.50');

// BigInt() is exact, and an integer with no axes is a key.
for (const source of ['np.array(2**53 + 1)', 'decimal.Decimal(2**53 + 1)']) {
  assert.equal(BigInt(py.eval(source)), 2n ** 53n + 1n);
  assert.equal(Number(py.eval(source)), 2 ** 53);
}
assert.equal(['a', 'b'][np.array(1)], 'b');
assert.deepEqual([np.array(1.5) + 1, np.array(1.5) * 2, np.array(3) > 2], [2.5, 3, true]);

for (const source of ['np.ones(2)', 'pd.Series([1])', 'fractions.Fraction(1, 2)', '1j']) {
  const value = py.eval(source);
  assert.throws(() => value + value, { code: 'ERR_ARGUMENT', message: /\+ and == .* Python / });
}
assert.throws(() => np.ones(2) + 1, /np\.add\(\).*py\.getItem/);
assert.equal(`${np.arange(2)}`, '[0 1]');
// biome-ignore lint/style/useTemplate: it is the point.
assert.equal('in ' + py.eval('pathlib.PurePosixPath("a")'), 'in a');

// An error about a proxy names its Python type.
const array = np.ones(2);
for (const use of [
  () => py.import(array),
  () => View.zeros(array, 'int8'),
  () => py.kwargs(array),
]) {
  assert.throws(use, /a Python numpy\.ndarray/);
}
py.release(array);
assert.throws(() => py.import(array), /a released Python object/);
