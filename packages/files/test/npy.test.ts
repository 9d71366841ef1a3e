import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import {
  encodeNpy,
  encodeSafetensors,
  loadNpy,
  loadNpyAsync,
  openTensors,
  saveNpy,
  saveNpyAsync,
  saveNpz,
} from '@strided/files';
import { StridedMemoryView as View } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { expectError } from '../../../test/support/errors.js';
import { isLinux } from '../../../test/support/platform.mjs';
import { file, npy, ODD_NAMES, py, value, written } from './support.js';

py.exec(`
  __import__('warnings').filterwarnings('ignore', 'Stored array in format')

  def sample(dtype, shape=(2, 3, 4)):
      dtype = np.dtype(dtype)
      bytes = np.random.default_rng(1).integers(0, 2 if dtype == bool else 60, int(np.prod(shape)) * dtype.itemsize, 'u1')
      if dtype == np.longdouble:
          return np.arange(24, dtype=dtype).reshape(shape) / 3
      return bytes.view(dtype).reshape(shape) if dtype.kind != 'U' else np.full(shape, 'é😀', dtype)

  def agrees(ours, theirs):
      ours = ours[...]
      same_fields = theirs.dtype.names is None or ours.dtype.itemsize == theirs.dtype.itemsize
      return ours.shape == theirs.shape and same_fields and all(
          np.array_equal(ours[name], theirs[name]) and ours[name].dtype == theirs[name].dtype
          for name in theirs.dtype.names or [...]
      )
`);

const NUMBERS = [
  'b1',
  'i1',
  'u1',
  ...['i2', 'i4', 'i8', 'u2', 'u4', 'u8', 'f2', 'f4', 'f8', 'c8', 'c16'].flatMap((type) => [
    `<${type}`,
    `>${type}`,
  ]),
];
const DTYPES = [
  ...[...NUMBERS, 'S3', '<U2', '>U2', 'V5', 'g'].map((type) => `'${type}'`),
  "'i1, >f8'",
  "np.dtype('i1, f8, u2', align=True)",
  "[('a', [('b', '<i2', (2, 3)), ('é', 'S1')]), ('t', '<M8[s]')]",
  "[('α', 'u1')]",
];

describe.each(DTYPES)('the dtype %s', (dtype) => {
  test.each(['a', 'a.T', 'a[1, ::-1, 1::2]', 'a[0, 0, 0, ...]', 'a[:, :0]'])(
    'goes from and to NumPy as %s',
    async (layout) => {
      const theirs = py.eval(`(lambda a: ${layout})(sample(${dtype}))`);
      // A boolean array with no axes crosses as a primitive.
      const array = typeof theirs === 'boolean' ? View.fromArray(theirs, 'bool') : theirs;
      const path = written('a.npy', 'np.save(path, theirs)', { theirs });
      const loaded = [
        loadNpy(path),
        loadNpy(path, { mmap: true }),
        loadNpy(readFileSync(path)),
        await loadNpyAsync(pathToFileURL(path)),
      ];
      for (const ours of loaded)
        expect(value('agrees(ours, np.asarray(theirs))', { ours, theirs })).toBe(true);
      const [saved, later] = [file('b.npy'), file('c.npy')];
      saveNpy(saved, array);
      await saveNpyAsync(later, array);
      for (const each of [saved, later, file('d.npy', encodeNpy(array))]) {
        expect(value('agrees(np.load(each), np.asarray(theirs))', { each, theirs })).toBe(true);
      }
    },
  );
});

test('Fortran order and byte order are kept, with no rearranging', () => {
  const path = written('a.npy', "np.save(path, np.arange(6, dtype='>i2').reshape(2, 3).T)");
  const view = loadNpy(path);
  expect([view.dtype.name, view.strides, view.get(2, 1)]).toEqual(['>i2', [1, 3], 5]);
  expect(Buffer.from(encodeNpy(view))).toEqual(readFileSync(path));
  const cast = loadNpy(path, { dtype: 'float32' });
  expect([cast.dtype.name, cast.toArray()]).toEqual(['float32', view.toArray()]);
});

test('large arrays go in pieces, in any layout', async () => {
  const theirs = py.eval("np.arange(3 * 2100 * 1100, dtype='i4').reshape(3, 2100, 1100)");
  for (const layout of ['a', 'a.transpose(0, 2, 1)', 'a.T[::-1]']) {
    const [path, a] = [file('a.npy'), py.eval(layout, { a: theirs })];
    await saveNpyAsync(path, a);
    expect(value('agrees(np.load(path), a)', { path, a })).toBe(true);
    using loaded = await loadNpyAsync(path);
    using cast = loadNpy(path, { dtype: 'float64' });
    expect(value("[agrees(loaded, a), agrees(cast, a.astype('f8'))]", { loaded, cast, a })).toEqual(
      [true, true],
    );
  }
});

test.each([
  ["np.array(['1970-01-03'], 'M8[D]')", [2n]],
  ["np.array([-5], '>m8[10ms]')", [-5n]],
  ["np.array(['é😀', ''])", ['é😀', '']],
  ["np.array(['ab'], '>U3')", ['ab']],
  ["np.array([('1970-01-03', 'ab')], [('t', 'M8[D]'), ('s', 'U2')])", [{ t: 2n, s: 'ab' }]],
])('%s keeps its type through a load, a copy and a save', (source, values) => {
  const a = py.eval(source);
  const path = written('a.npy', 'np.save(path, a)', { a });
  using archive = openTensors(written('a.npz', 'np.savez_compressed(path, a)', { a }));
  for (const view of [loadNpy(path), loadNpy(path, { mmap: true }), archive.get('arr_0')]) {
    const again = file('b.npz');
    saveNpz(again, { a: view.copy() });
    expect([view.toArray(), Buffer.from(encodeNpy(view))]).toEqual([values, readFileSync(path)]);
    expect(value("agrees(np.load(again)['a'], a)", { again, a })).toBe(true);
  }
});

test('dates have their unit in info, and safetensors refuses them', () => {
  using opened = openTensors(written('a.npy', "np.save(path, np.array([2], 'M8[D]'))"));
  const { dtype, storedAs } = opened.info('arr_0');
  expect([dtype.name, storedAs]).toEqual(['<M8[D]', '<M8[D]']);
  expectError(() => encodeSafetensors({ a: opened.get('arr_0') }), 'ERR_DTYPE', /M8/);
});

test.each([
  ['bfloat16', '|V2'],
  ['float8_e5m2', '|V1'],
])('%s as ml_dtypes saves it is opaque, and can be retyped', (name, opaque) => {
  const view = loadNpy(written('a.npy', 'np.save(path, np.array([1.5, -2], name))', { name }));
  expect([view.dtype.name, view.view({ dtype: name }).toArray()]).toEqual([opaque, [1.5, -2]]);
});

test.each(
  ['bfloat16', 'float8_e4m3fn', 'complex32', 'int8_x2', [['a', [['b', 'bfloat16']]]]].map(
    (each) => [each],
  ),
)('%j is not saved as anonymous bytes', (dtype) => {
  expectError(() => encodeNpy(View.zeros([1], dtype)), 'ERR_DTYPE', /no name for/);
});

test('fields keep any name, and a wide record gets a header of version 2', () => {
  const names = [...ODD_NAMES.filter(Boolean), '\0', '\ud800', '\x85'];
  const path = file('a.npy');
  saveNpy(
    path,
    View.zeros(
      [1],
      names.map((name) => [name, 'uint8']),
    ),
  );
  expect(value('np.load(path).dtype.names', { path })).toEqual(names);
  const again = written('b.npy', 'np.save(path, np.load(first))', { first: path });
  expect(loadNpy(again).dtype.fields.map(({ name }) => name)).toEqual(names);

  saveNpy(
    path,
    View.zeros(
      [1],
      Array.from({ length: 5000 }, (_, i) => [`field${i}`, 'uint8']),
    ),
  );
  expect([
    readFileSync(path)[6],
    loadNpy(path).itemsize,
    value('np.load(path, max_header_size=10**6).itemsize', { path }),
  ]).toEqual([2, 5000, 5000]);
});

test.each([
  ["{'descr': '<i2', 'fortran_order': False, 'shape': (2L, 3L), }  \n", [2, 3]],
  ["{'descr': '<i2', 'fortran_order': False, 'shape': (2,3,), }", [2, 3]],
  ['{"shape":(6,),"fortran_order":False,"descr":"<i2"} ', [6]],
  ["{u'descr': u'<i2',\r\n 'fortran_order': False, 'shape': ()}\n", []],
  ["{'descr': '<i2', 'fortran_order': True, 'shape': (0,)}", [0]],
])('the header %j is read, in each version, wherever the data then starts', (header, shape) => {
  for (const version of [1, 2, 3]) {
    const bytes = npy(header, Int16Array.of(0, 1, 2, 3, 4, 5), version);
    for (const view of [
      loadNpy(bytes),
      loadNpy(file('a.npy', bytes)),
      loadNpy(file('a.npy', bytes), { mmap: true }),
    ]) {
      expect([view.shape, [...view.toTypedArray()]]).toEqual([
        shape,
        [0, 1, 2, 3, 4, 5].slice(0, view.size),
      ]);
    }
  }
});

test.each([
  // The last four have other sizes on other systems.
  ...[...`?bBhHiIqQpPefdFDc${isLinux ? 'lLgG' : ''}`].flatMap((code) => [
    `'${code}'`,
    `'>${code}'`,
  ]),
  ...['<?', '|?', '<d', '=d', 'double', 'int', 'datetime64[s]'].map((name) => `'${name}'`),
  "[('a', '?'), ('b', '<d', (2,))]",
  "[('a', ('<i4', (2,)), (3,))]",
  "[('a', (([('b', 'h')], (2,)), (1,)), (3,))]",
  "[('s', '|S0'), ('u', '<U0'), ('a', '<i2'), ('v', '|V0')]",
])('the descr %s is read as NumPy reads it', (descr) => {
  const header = `{'descr': ${descr}, 'fortran_order': False, 'shape': (2,)}`;
  const path = file('a.npy', npy(header, new Uint8Array(64).fill(1)));
  const again = file('b.npy', encodeNpy(loadNpy(path)));
  const facts = (each) =>
    value(
      '(lambda a: [a.tobytes(), *((a[n].dtype.str, a[n].shape) for n in a.dtype.names or [...])])(np.load(each))',
      { each },
    );
  expect(facts(again)).toEqual(facts(path));
});

test('arrays that were saved in turn are all listed, and loadNpy gives the first', async () => {
  const source = `
    with open(path, 'wb') as file:
        for array in [np.int8([1, 2, 3]), np.zeros(0), np.eye(2).T * 5, np.array([{}])]:
            np.save(file, array)`;
  const path = written('a.npy', source);
  for (const opened of [openTensors(path), openTensors(readFileSync(path))]) {
    expect(opened.names).toEqual(['arr_0', 'arr_1', 'arr_2', 'arr_3']);
    expect([opened.info('arr_1').shape, (await opened.getAsync('arr_2')).get(1, 1)]).toEqual([
      [0],
      5,
    ]);
    expectError(() => opened.get('arr_3'), 'ERR_DTYPE', /from byte \d+ of .*object array/);
  }
  expect(loadNpy(path).toArray()).toEqual([1, 2, 3]);
  const cut = openTensors(readFileSync(path).subarray(0, 134));
  expectError(() => cut.get('arr_1'), 'ERR_FORMAT', /cut short/);
});

test('a header is Latin-1, and in version 3 UTF-8', () => {
  const nameIn = (name, version) =>
    loadNpy(
      npy(
        `{'descr': [('${name}', '|u1')], 'fortran_order': False, 'shape': (0,)}`,
        undefined,
        version,
      ),
    ).dtype.fields[0].name;
  expect([nameIn('é\x80', 1), nameIn('é', 2), nameIn('é😀', 3)]).toEqual(['é\x80', 'é', 'é😀']);
});

test.each([
  'np.array([{}, 1], object)',
  "np.zeros(1, 'i4, O')",
  "np.zeros(1, [('a', ('O', 2), 3)])",
])('%s is refused by name, and never unpickled', (array) => {
  expectError(
    () => loadNpy(written('a.npy', `np.save(path, ${array})`)),
    'ERR_DTYPE',
    /a\.npy.*object array/,
  );
});

const dict = (descr, order, shape) =>
  `{'descr': ${descr}, 'fortran_order': ${order}, 'shape': ${shape}}`;

test.each([
  [
    dict("'<i2'", 'False', '(3,)'),
    /at byte \d+: it is cut short, as its int16 data of shape \[3\] would end/,
  ],
  [dict("'<i2'", 'False', `(${2 ** 52}, ${2 ** 52})`), /cut short/],
  [dict("'<i2'", 'False', `(0, ${2 ** 52}, ${2 ** 52})`), /2\^53/],
  [dict("'<i2'", 'False', '(-1,)'), /shape must/],
  [dict("'<i2'", 'False', '(1)'), /shape must/],
  [dict("'<i2'", 'False', '(99999999999999999999,)'), /shape must/],
  [dict("'<i2'", 0, '()'), /fortran_order/],
  [dict("'<q9'", 'False', '()'), /descr.*<q9/],
  [dict("__import__('os')", 'False', '()'), /at character 10 of its header/],
  [dict('['.repeat(50_000), 'False', '()'), /limit of 80 nested/],
  ["{'descr': '<i2', 'shape': ()}", /"fortran_order" is missing/],
  [dict("'<i2'", 'False', "(), 'x': 1"), /"x" is unknown/],
  ["{'descr", /string never ends/],
  ['[]', /expected a dict/],
])('the header %.70s is ERR_FORMAT, with the file, place and cause', (header, message) => {
  const path = file('bad.npy', npy(header, new Uint8Array(4)));
  expectError(() => loadNpy(path), 'ERR_FORMAT', message);
  expectError(() => loadNpy(path, { mmap: true }), 'ERR_FORMAT', path);
});

test('an unknown version, and a header past the limit, are refused', () => {
  expectError(() => loadNpy(npy('{}', undefined, 4)), 'ERR_FORMAT', /version 4\.0/);
  expectError(
    () => loadNpy(npy(' '.repeat(2 ** 24 + 1), undefined, 2)),
    'ERR_FORMAT',
    /limit of 16777216 bytes/,
  );
  expectError(
    () => loadNpy(npy(`[${'1,'.repeat(2 ** 20)}]`, undefined, 2)),
    'ERR_FORMAT',
    /limit of 1048576 values/,
  );
});
