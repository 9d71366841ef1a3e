// A key is an attribute, a mapping's item or a subscript. Any other is refused, and no write is lost.
import assert from 'node:assert/strict';
import { python } from '../setup.mjs';

const py = python();
py.exec(`
  import collections, types, numpy as np, pandas as pd, polars as pl, pyarrow as pa
  class Batch(collections.UserDict):
      def __getattr__(self, name):
          try: return self.data[name]
          except KeyError: raise AttributeError(name)
`);
const np = py.eval('np');
const same = (proxy, expected) => assert.deepEqual(py.toJs(proxy), expected);
const refused = (action, remedy) =>
  assert.throws(action, { code: 'ERR_ARGUMENT', message: remedy });

// Index strings
const table = np.arange(6).reshape(2, 3);
same(table[':, 0'], [0, 3]);
same(table['..., ::-2'][0], [2, 0]);
same(table['None, -1'], [[3, 4, 5]]);
same(table[null].shape, [1, 2, 3]);
assert.deepEqual([table['1, 2'], np.newaxis], [5, null]);
assert.throws(() => table['5, 0'], { pythonType: 'IndexError' });
table['1:'] = 0;
table['0, 1:'] = [8, 9];
same(table.ravel(), [0, 8, 9, 0, 0, 0]);
const list = py.eval('[1, 2, 3, 4]');
delete list['::2'];
same(list, [2, 4]);

// Keys that JavaScript has made text of
const row = np.arange(4);
for (const key of [np.greater(row, 1), np.array([0, 1]), 1.5, true, undefined, {}, '', 'a b']) {
  refused(() => row[key], /numpy\.ndarray.*py\.getItem/s);
  refused(() => (row[key] = 9), /py\.setItem/);
  assert.equal(key in row, false);
}
same(row, [0, 1, 2, 3]);
refused(() => (py.eval('types.SimpleNamespace()')['1:'] = 0), /py\.setItem/);
refused(() => py.eval('{(1, 2): 0}')[py.tuple(1, 2)], /py\.getItem/);
assert.equal(py.eval('types.SimpleNamespace(**{"a b": 1, "é": 2})')['a b'], 1);
assert.deepEqual([row.$$typeof, row['@@probe']], [undefined, undefined]);

// Mappings
for (const kind of ['dict', 'Batch', 'collections.OrderedDict', 'collections.Counter']) {
  const mapping = py.eval(`${kind}({"size": 8, "layer.0": 1, "10:30": 2, "7": 3})`);
  assert.deepEqual([mapping.size, mapping['layer.0'], mapping['10:30'], mapping[7]], [8, 1, 2, 3]);
  assert.deepEqual([mapping.absent, mapping['also absent']], [undefined, undefined]);
  assert.deepEqual(['size' in mapping, 'layer.0' in mapping, 'no' in mapping], [true, true, false]);
  Object.assign(mapping, { size: 9, extra: 4, 'new key': 5, 7: 6 });
  delete mapping['layer.0'];
  delete mapping.extra;
  delete mapping['also absent'];
  const expected = { size: 9, '10:30': 2, 7: 6, 'new key': 5 };
  same(mapping, expected);
  assert.deepEqual({ ...mapping }, expected);
  same(py.eval('dict')(py.kwargs(mapping)), expected);
  same(await py.callAsync(py.eval('dict'), [py.kwargs(mapping)]), expected);
  refused(() => (mapping.items = 1), /method.*py\.setItem/);
}
const shadowed = py.eval('{"keys": 1, "length": 7, "toJSON": 2}');
assert.deepEqual([[...shadowed.keys()].length, shadowed.length], [3, 7]);
assert.equal(JSON.stringify(shadowed), '{"keys":1,"length":7,"toJSON":2}');
const defaults = py.eval('collections.defaultdict(list)');
assert.deepEqual([defaults.a, defaults['a b'], defaults.length], [undefined, undefined, 0]);
assert.throws(() => (py.eval('types.MappingProxyType({})').a = 1), { pythonType: 'TypeError' });
assert.deepEqual([Object.keys(py.eval('{1: 0, "a": 0}')), Object.keys(row)], [['1', 'a'], []]);

// pandas
const frame = py.eval('pd.DataFrame({"a": [1, 2, 3], "unit price": [4, 5, 6]})');
frame.total = np.multiply(frame.a, frame['unit price']);
frame.a = 0;
frame['unit price'] = 1;
same(frame.to_dict('list'), { a: [0, 0, 0], 'unit price': [1, 1, 1], total: [4, 10, 18] });
same(frame['1:'].total, [10, 18]);
assert.deepEqual([frame.iloc['-1, -1'], frame.total.max()], [18, 18]);
refused(() => (frame[frame.total.gt(5)] = 0), /py\.setItem/);
refused(() => (frame.count = [1, 2, 3]), /py\.setItem/);
frame.columns = ['x', 'y', 'z'];
same(frame.shape, [3, 3]);

// Labels, columns and fields
const labelled = py.eval('pd.DataFrame({"a": [1]}, index=["first"])');
labelled.loc.first = 5;
labelled.loc.second = 6;
same(labelled.a, [5, 6]);
assert.deepEqual([labelled.loc.second.a, labelled.loc.third], [6, undefined]);
for (const source of ['pl.DataFrame({"a": [7]})', 'pa.table({"a": [7]})']) {
  const columns = py.eval(source);
  same(np.asarray(columns.a), [7]);
  assert.deepEqual(['a' in columns, columns.b], [true, undefined]);
  assert.throws(() => (columns.b = [8]), { pythonType: 'TypeError' });
}
const records = np.zeros(2, py.eval('[("x", "i4"), ("y", "f4")]'));
records.x = [1, 2];
records[1].y = 0.5;
assert.deepEqual([records.x[1], records[1].y, records.z], [2, 0.5, undefined]);
