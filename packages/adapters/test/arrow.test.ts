import { createRequire } from 'node:module';
import { fromArrow, toArrow } from '@strided/adapters/arrow';
import { StridedMemoryView } from '@strided/memoryview';
import { startPython } from '@strided/python';
import * as arrow from 'apache-arrow';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { expectError } from '../../../test/support/errors.js';
import { counting } from './support/views.js';

const py = startPython();
const [pa, np] = [py.import('pyarrow'), py.import('numpy')];

/** A column that PyArrow has written and Arrow JS has read. */
function written(expression) {
  const sink = pa.BufferOutputStream();
  const table = py.eval(`pa.table({'c': ${expression}})`, { pa });
  py.with(pa.ipc.new_stream(sink, table.schema), (writer) => writer.write_table(table));
  using bytes = StridedMemoryView.from(np.frombuffer(sink.getvalue(), 'uint8'));
  return arrow.tableFromIPC(bytes.toTypedArray({ copy: true })).getChild('c');
}

test('axes become nested fixed-size lists, and a slice of them shares memory', () => {
  const view = counting([4, 3, 2], 'int64');
  const vector = toArrow(view);
  expect(`${vector.type}`).toBe('FixedSizeList[3]<FixedSizeList[2]<Int64>>');
  const rows = fromArrow(vector.slice(1).slice(1, 3), { copy: false });
  expect([rows.shape, rows.ptr]).toEqual([[2, 3, 2], view.sliced(2).ptr]);
  expect(fromArrow(vector.get(3).get(1)).toArray()).toEqual([20n, 21n]);
});

test.each(['float32', 'float16', 'int64', 'bool'])('PyArrow reads nested %s', (dtype) => {
  const view = counting([3, 2, 3], dtype);
  const bytes = arrow.tableToIPC(new arrow.Table({ c: toArrow(view) }));
  const table = pa.ipc.open_stream(pa.py_buffer(np.asarray(bytes))).read_all();
  table.validate(py.kwargs({ full: true }));
  expect(np.array_equal(table.column('c').to_pylist(), view)).toBe(true);
});

test.each([
  [
    'pa.array([[1, 2], [3, 4], [5, 6]], pa.list_(pa.int16(), 2))',
    'int16',
    [
      [3, 4],
      [5, 6],
    ],
  ],
  ['pa.array([[1.5], [2.5], [3.5]])', 'float64', [[2.5], [3.5]]],
  [
    'pa.array([[9], [1, 2], [3, 4]], pa.large_list(pa.uint8()))',
    'uint8',
    [
      [1, 2],
      [3, 4],
    ],
  ],
  ['pa.array([[[1]], [[2]]], pa.list_(pa.list_(pa.int8()), 1))', 'int8', [[[2]]]],
  ['pa.array([b"ab", b"cd"], pa.binary(2))', 'uint8', [[99, 100]]],
  ['pa.array([None, 7, 8], pa.int32())', 'int32', [7, 8]],
  ['pa.array([[None], [7]], pa.list_(pa.int32(), 1))', 'int32', [[7]]],
  ['pa.array([1, 2**62 + 1], pa.timestamp("ns"))', 'int64', [2n ** 62n + 1n]],
  ['pa.array([1, 2], pa.date32())', 'int32', [2]],
  ['pa.array([1, 2], pa.date64())', 'int64', [2n]],
  ['pa.array([1, 2], pa.time32("s"))', 'int32', [2]],
  ['pa.array([1, -2], pa.duration("ms"))', 'int64', [-2n]],
])('all but the first row of %s is shared', (expression, dtype, rows) => {
  const view = fromArrow(written(expression).slice(1), { copy: false });
  expect([view.dtype.name, view.toArray()]).toEqual([dtype, rows]);
});

test.each([
  ['pa.array([1, None, 3])', 'ERR_DTYPE', /1 of 3 Int64 values are null/],
  ['pa.array([[1], None], pa.list_(pa.int8(), 1))', 'ERR_DTYPE', /null/],
  ['pa.array([[1], [None]])', 'ERR_DTYPE', /null/],
  ['pa.chunked_array([[1], [None, 2]])', 'ERR_DTYPE', /null/],
  ['pa.nulls(2)', 'ERR_DTYPE', /null/],
  ['pa.array(["a"])', 'ERR_DTYPE', /strings/],
  ['pa.array([["a"]])', 'ERR_DTYPE', /strings/],
  ['pa.array([1]).dictionary_encode()', 'ERR_DTYPE', /dictionary/],
  ['pa.array([{"a": 1}])', 'ERR_DTYPE', /getChild/],
  ['pa.array([1], pa.decimal128(5))', 'ERR_DTYPE', /Decimal/],
  ['pa.array([b"a"])', 'ERR_DTYPE', /Binary/],
  ['pa.array([[1, 2], [3, 4], [5]])', 'ERR_LAYOUT', /ragged.*2 values in list 0 and 1 in list 2/],
  ['pa.chunked_array([[[1, 2]], [[3]]])', 'ERR_LAYOUT', /ragged.*\[2\].*\[1\]/],
])('%s is refused with its cause', (expression, code, cause) => {
  expectError(() => fromArrow(written(expression)), code, cause);
});

test('chunks are joined in a copy, and one chunk among empty ones is shared', () => {
  const view = counting([5, 2]);
  const chunked = toArrow(view.sliced('3:')).concat(toArrow(view.sliced(':0')), toArrow(view));
  expect(fromArrow(chunked.slice(1, 4)).toArray().flat()).toEqual([8, 9, 0, 1, 2, 3]);
  expectError(() => fromArrow(chunked, { copy: false }), 'ERR_LAYOUT', /2 chunks/);
  expect(fromArrow(chunked.slice(2), { copy: false }).ptr).toBe(view.ptr);
  expect(fromArrow(chunked.data[0], { copy: false }).ptr).toBe(view.sliced(3).ptr);
  expect(fromArrow(chunked.slice(1, 1)).shape).toEqual([0, 2]);
});

test('booleans pack and unpack at every length and bit offset', () => {
  const flags = fc.array(fc.boolean(), { minLength: 1, maxLength: 90, size: 'max' });
  const property = fc.property(flags, fc.nat(20), (values, start) => {
    // Any byte but zero is true.
    const bytes = Uint8Array.from(values, (value, at) => (value ? 1 + ((at * 127) % 255) : 0));
    const vector = toArrow(StridedMemoryView.fromTypedArray(bytes, { dtype: 'bool' }));
    expect([...vector]).toEqual(values);
    const twice = vector.concat(arrow.vectorFromArray(values)).slice(start % values.length);
    expect(fromArrow(twice).toArray()).toEqual([...values, ...values].slice(start % values.length));
  });
  fc.assert(property, { seed: 1 });
});

test("a vector of Arrow's CommonJS build is viewed, and a table is not", () => {
  const other = createRequire(import.meta.url)('apache-arrow');
  expect(fromArrow(other.makeVector(Int8Array.of(-1, 2))).toArray()).toEqual([-1, 2]);
  expect(fromArrow(other.tableFromArrays({ a: Int8Array.of(1) })).toArray()).toEqual([[1]]);
  expectError(() => fromArrow([1]), 'ERR_ARGUMENT', /Table or a Vector/);
});

/** A table as PyArrow sends it, in batches of two rows. */
function sent(columns) {
  py.exec(
    `
    table, sink = pa.table(eval(columns)), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table, max_chunksize=2)
    `,
    { pa, columns },
  );
  return arrow.tableFromIPC(py.toJs(py.eval('sink.getvalue().to_pybytes()')));
}

test('a table becomes rows by columns, in the dtype that holds its columns', () => {
  const table = sent(
    '{"n": [1, 2, 3], "x": [0.5, 1.5, 2.5], "flag": [True, False, True], "text": ["a", "b", "c"]}',
  );
  const read = (options) => {
    const view = fromArrow(table, options);
    return [view.dtype.name, view.sliced(-1).toArray()];
  };
  expect(read({ columns: ['x', 'n'] })).toEqual(['float64', [2.5, 3]]);
  expect(read({ columns: ['n', 'flag'] })).toEqual(['int64', [3n, 1n]]);
  expect(read({ columns: ['flag'] })).toEqual(['bool', [true]]);
  expect(read({ columns: ['n', 'x'], dtype: 'float16' })).toEqual(['float16', [3, 2.5]]);
  expect(fromArrow(table.slice(1, 3).batches[0], { columns: ['n'] }).toArray()).toEqual([[2n]]);
  expect(fromArrow(table.slice(0, 0), { columns: ['n', 'x'] }).shape).toEqual([0, 2]);
  expectError(() => fromArrow(table), 'ERR_DTYPE', /column "text"/);
  expectError(
    () => fromArrow(table, { columns: ['y'] }),
    'ERR_ARGUMENT',
    /no column "y", only "n"/,
  );
  expectError(() => fromArrow(table, { columns: ['n'], copy: false }), 'ERR_LAYOUT');
});

test('nulls are replaced after the cast, in tables, vectors, slices and lists', () => {
  const table = sent(
    '{"n": [1, None, 3, None], "pair": pa.array([[1, None], None, [3, 4], [5, 6]], pa.list_(pa.int8(), 2))}',
  );
  expectError(() => fromArrow(table, { columns: ['n'] }), 'ERR_DTYPE', /column "n".*nulls/);
  expectError(() => fromArrow(table, { nulls: 0 }), 'ERR_LAYOUT', /column "pair"/);
  expect(fromArrow(table, { columns: ['n'], dtype: 'float32', nulls: NaN }).toArray()).toEqual([
    [1],
    [NaN],
    [3],
    [NaN],
  ]);
  expect(fromArrow(table.getChild('n').slice(1), { nulls: -1 }).toArray()).toEqual([-1n, 3n, -1n]);
  expect(fromArrow(table.getChild('pair'), { nulls: -1 }).toArray()).toEqual([
    [1, -1],
    [-1, -1],
    [3, 4],
    [5, 6],
  ]);
  expect(table.getChild('n').data[0].values[1]).not.toBe(-1n);
  expectError(() => fromArrow(table.getChild('n'), { nulls: NaN }), 'ERR_ARGUMENT', /whole/);
});

test('a table of floats and integers is refused where float64 would round one', () => {
  const table = (id) =>
    arrow.tableFromArrays({ x: Float32Array.of(0.5), id: BigInt64Array.of(id) });
  expect(fromArrow(table(2n ** 60n)).toArray()).toEqual([[0.5, 2 ** 60]]);
  expectError(
    () => fromArrow(table(2n ** 60n + 1n)),
    'ERR_OVERFLOW',
    /column 1 has 1152921504606846977/,
  );
  expect(fromArrow(table(2n ** 60n + 1n), { dtype: 'float64' }).get(0, 1)).toBe(2 ** 60);
});

test('joined chunks refuse a write that would be lost, unless a copy was asked for', () => {
  const vector = arrow.makeVector([Int32Array.of(1), Int32Array.of(2)]);
  expectError(() => fromArrow(vector).fill(7), 'ERR_READONLY');
  expect(fromArrow(vector, { copy: true }).fill(7).toArray()).toEqual([7, 7]);
  expect(fromArrow(vector, { dtype: 'int8' }).fill(7).toArray()).toEqual([7, 7]);
});

test('an unknown option is refused in both directions', () => {
  const vector = arrow.makeVector(Int32Array.of(1));
  expectError(() => fromArrow(vector, { null: 0 } as never), 'ERR_ARGUMENT', /'null'.*nulls/);
  expectError(() => toArrow(Int32Array.of(1), { dtype: 'int8' } as never), 'ERR_ARGUMENT');
});
