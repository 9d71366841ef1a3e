import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  encodeSafetensors,
  openSafetensors,
  saveSafetensors,
  saveSafetensorsAsync,
} from '@strided/files';
import { StridedMemoryView as View } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { expectError } from '../../../test/support/errors.js';
import { linkToFile } from '../../../test/support/platform.mjs';
import {
  entry,
  file,
  newDirectory,
  ODD_NAMES,
  py,
  safetensors,
  value,
  written,
} from './support.js';

/** What the safetensors package finds in a file: each tensor's dtype, shape and bytes. */
const judged = (path) =>
  value(
    "{name: [t['dtype'], t['shape'], bytes(t['data'])] for name, t in safetensors.deserialize(open(path, 'rb').read())}",
    { path },
  );

const INTEGERS = [8, 16, 32, 64].flatMap((bits) => [
  [`I${bits}`, `int${bits}`],
  [`U${bits}`, `uint${bits}`],
]);
const OF_NUMPY = [
  ...INTEGERS,
  ...Object.entries({
    BOOL: 'bool',
    F16: 'float16',
    F32: 'float32',
    F64: 'float64',
    C64: 'complex64',
    BF16: 'bfloat16',
  }),
  ...Object.entries({
    F8_E4M3: 'float8_e4m3fn',
    F8_E4M3FNUZ: 'float8_e4m3fnuz',
    F8_E5M2: 'float8_e5m2',
    F8_E5M2FNUZ: 'float8_e5m2fnuz',
    F8_E8M0: 'float8_e8m0fnu',
  }),
];

test.each(OF_NUMPY)('%s is %s, from and to the safetensors package', async (name, dtype) => {
  const a = py.eval('np.array([[1, 2, 4], [8, 16, 32]]).astype(dtype)', { dtype });
  const source =
    "safetensors.numpy.save_file({'a': a, 'none': a[:0], 'one': a[0, 0, ...]}, path, {'k': 'v'})";
  const theirs = written('a.safetensors', source, { a });
  for (const model of [
    openSafetensors(theirs),
    openSafetensors(theirs, { mmap: true }),
    openSafetensors(readFileSync(theirs)),
  ]) {
    expect([model.names.toSorted(), model.metadata, model.info('none').shape]).toEqual([
      ['a', 'none', 'one'],
      { k: 'v' },
      [0, 3],
    ]);
    expect([
      model.get('a').equals(a),
      (await model.getAsync('one')).equals(View.from(a).sliced(0, 0)),
    ]).toEqual([true, true]);
  }
  const view = View.from(a).copy({ order: 'F' });
  const arrays = { a: view, none: view.sliced(':0'), one: view.sliced(0, 0) };
  const [ours, later] = [file('b.safetensors'), file('c.safetensors')];
  saveSafetensors(ours, arrays, { metadata: { k: 'v' } });
  await saveSafetensorsAsync(later, arrays);
  for (const path of [ours, later, file('d', encodeSafetensors(arrays))])
    expect(judged(path)).toEqual(judged(theirs));
  expect([
    judged(ours).a[0],
    value("safetensors.safe_open(ours, 'np').metadata()", { ours }),
  ]).toEqual([name, { k: 'v' }]);
});

test.each([
  ['F4', 'float4_e2m1fn_x2', [2, 6], [2, 3]],
  ['F6_E2M3', 'float6_e2m3fn_x4', [2, 4], [2, 1]],
  ['F6_E3M2', 'float6_e3m2fn_x4', [8], [2]],
])('%s counts values, which come as %s', (name, dtype, counts, shape) => {
  const data = Uint8Array.of(1, 2, 3, 4, 5, 6);
  const view = openSafetensors(safetensors({ a: entry(name, counts, 0, 6) }, data)).get('a');
  expect([view.dtype.name, view.shape]).toEqual([dtype, shape]);
  expect(judged(file('a', encodeSafetensors({ a: view })))).toEqual({ a: [name, counts, data] });
});

test('a tensor whose rows end inside a byte fails alone', () => {
  const model = openSafetensors(
    safetensors({ a: entry('F4', [2, 1], 0, 1), b: entry('U8', [], 1, 2) }, Uint8Array.of(1, 2)),
  );
  expectError(() => model.get('a'), 'ERR_DTYPE', /no whole number/);
  expect(model.get('b').get()).toBe(2);
});

test('a save aligns every tensor, swaps big-endian bytes, and keeps any name', () => {
  const arrays = new Map(
    [...ODD_NAMES, '\0'].map((name, at) => [
      name,
      View.fromArray([at], ['uint8', '>i2', 'float64'][at % 3]),
    ]),
  );
  const path = file('a.safetensors');
  saveSafetensors(path, arrays, { metadata: { ['__proto__']: '"\n' } });
  using model = openSafetensors(path, { mmap: true });
  const theirs = value(
    '[(name, array.item()) for name, array in safetensors.numpy.load_file(path).items()]',
    { path },
  );
  expect(new Map(theirs)).toEqual(new Map([...arrays.keys()].map((name, at) => [name, at])));
  for (const [name, at] of theirs) {
    const view = model.get(name);
    expect([view.get(0), view.ptr % BigInt(view.itemsize)]).toEqual([at, 0n]);
  }
  expect(Object.entries(model.metadata)).toEqual([['__proto__', '"\n']]);
});

test.each([
  [{ a: View.zeros([1], 'complex128') }, undefined, 'ERR_DTYPE', /"a".*complex128/],
  [{ a: View.zeros([1], '|V2') }, undefined, 'ERR_DTYPE', /V2/],
  [{ a: View.zeros([1], 'float8_e3m4') }, undefined, 'ERR_DTYPE', /e3m4/],
  [{ a: 'text' }, undefined, 'ERR_ARGUMENT', /array "a"/],
  [{ __metadata__: new Uint8Array(1) }, undefined, 'ERR_ARGUMENT', /__metadata__/],
  [{}, { metadata: { step: 3 } }, 'ERR_ARGUMENT', /"step" is 3/],
  [{}, { metadata: new Map() }, 'ERR_ARGUMENT', /metadata/],
])('a save refuses case %#', (arrays, options, code, message) => {
  expectError(() => encodeSafetensors(arrays, options), code, message);
});

test('a header may be unpadded, long, out of order, or have null for its metadata', () => {
  const header = {
    __metadata__: null,
    b: entry('I16', [1], 1, 3),
    ['a'.repeat(200_001)]: entry('U8', [], 0, 1),
  };
  const bytes = safetensors(header, Uint8Array.of(7, 1, 1));
  for (const model of [
    openSafetensors(bytes),
    openSafetensors(file('a', bytes), { mmap: true }),
    openSafetensors(file('a', bytes)),
  ]) {
    expect([model.metadata, model.names.map((name) => model.get(name).toArray())]).toEqual([
      {},
      [7, [257]],
    ]);
  }
  expect(openSafetensors(encodeSafetensors({})).names).toEqual([]);
});

test.each([
  [{ a: entry('U8', [8], 0, 8) }, /cut short, as tensor "a" would end/],
  [{ a: entry('U8', [2], 0, 2) }, /2 bytes follow/],
  [{ a: entry('U8', [3], 1, 4) }, /"a".*leaves a gap/],
  [{ a: entry('U8', [4], 0, 4), b: entry('U8', [2], 2, 4) }, /"b".*overlaps/],
  [{ a: entry('F32', [2], 0, 4) }, /does not take the 4 bytes/],
  [{ a: entry('U8', [2 ** 32, 2 ** 32, 4], 0, 4) }, /does not take/],
  [{ a: entry('U8', [0, 2 ** 50, 2 ** 50], 0, 0) }, /2\^53/],
  [{ a: entry('U8', [-4], 4, 0) }, /shape must/],
  [{ a: entry('U8', [4], 0, 4.5) }, /data_offsets must/],
  [{ a: entry('F33', [1], 0, 4) }, /F33.* is unknown/],
  [{ a: [] }, /expected an object/],
  [{ __metadata__: { a: 1 }, a: entry('U8', [4], 0, 4) }, /object of strings/],
  ['{"a":', /not JSON/],
  [`{"a":${'['.repeat(1e6)}`, /not JSON/],
  [{ ...Array(2 ** 20).fill(0), a: entry('U8', [4], 0, 4) }, /limit of 1048576 tensors/],
])('malformed header %# is ERR_FORMAT, as the safetensors package agrees', (header, message) => {
  const path = file('bad.safetensors', safetensors(header, new Uint8Array(4)));
  expectError(() => openSafetensors(path), 'ERR_FORMAT', message);
  expectError(() => openSafetensors(path), 'ERR_FORMAT', path);
  expect(() => judged(path)).toThrow(/SafetensorError/);
});

test('a header length is checked before it is used', () => {
  const claiming = (length) =>
    Buffer.concat([new Uint8Array(BigUint64Array.of(length).buffer), Buffer.from('{}')]);
  expectError(() => openSafetensors(claiming(2n ** 32n - 1n)), 'ERR_FORMAT', /limit of 100000000/);
  expectError(() => openSafetensors(claiming(99_000_000n)), 'ERR_FORMAT', /cut short/);
});

describe('a sharded model', () => {
  const INDEX = {
    metadata: { total_size: 3 },
    weight_map: { é: 'one.safetensors', b: 'sub/two.safetensors' },
  };

  /** Its shards are links to files elsewhere, as in the Hugging Face cache. */
  function model(index = JSON.stringify(INDEX)) {
    const folder = newDirectory();
    mkdirSync(join(folder, 'sub'));
    linkToFile(
      file('blob', encodeSafetensors({ é: Uint8Array.of(1), stray: Uint8Array.of(9) })),
      join(folder, 'one.safetensors'),
    );
    linkToFile(
      file('blob', encodeSafetensors({ b: Int16Array.of(2) })),
      join(folder, 'sub/two.safetensors'),
    );
    linkToFile(file('blob', index), join(folder, 'model.safetensors.index.json'));
    return folder;
  }

  const pretty = JSON.stringify(INDEX, null, '\t');
  test.each([
    ['a program', JSON.stringify(INDEX)],
    ['an editor', `\n${pretty}\n\n`],
    ['Notepad', `\ufeff${pretty.replaceAll('\n', '\r\n')}`],
    ["Windows' own paths", pretty.replace('sub/', 'sub\\\\')],
  ])('opens by its folder or index, as saved by %s', (_, index) => {
    const folder = model(index);
    for (const path of [folder, join(folder, 'model.safetensors.index.json')]) {
      using opened = openSafetensors(path, { mmap: path === folder });
      const values = opened.names.map((name) => [name, opened.get(name).get(0)]);
      expect([values, opened.metadata, opened.has('stray')]).toEqual([
        [
          ['é', 1],
          ['b', 2],
        ],
        { total_size: '3' },
        false,
      ]);
    }
  });

  test('may have an index of 25 MB', () => {
    const names = Array.from({ length: 250_000 }, (_, i) => [
      `model.layers.${i}.${'x'.repeat(60)}`,
      'one.safetensors',
    ]);
    using opened = openSafetensors(
      model(JSON.stringify({ weight_map: { ...Object.fromEntries(names), ...INDEX.weight_map } })),
    );
    expect([opened.names.length, opened.get('b').get(0)]).toEqual([250_002, 2]);
    expectError(
      () => opened.get(names[0][0]),
      'ERR_FORMAT',
      /one\.safetensors" has no such tensor/,
    );
  });

  test.each(['../a', '/etc/hostname', 'sub/../../a', '..\\a', 'C:a', '', 'a\0', 5, null])(
    'refuses the shard %j',
    (name) => {
      expectError(
        () => openSafetensors(model(JSON.stringify({ weight_map: { a: name } }))),
        'ERR_FORMAT',
        /within the index's folder/,
      );
    },
  );

  test('names a missing shard, and reads the others', () => {
    const folder = model();
    rmSync(join(folder, 'one.safetensors'));
    using opened = openSafetensors(folder);
    expectError(() => opened.get('é'), 'ERR_IO', /one\.safetensors.*ENOENT/);
    expect(opened.get('b').get(0)).toBe(2);
  });

  test.each([
    ['{"weight_map": {},}', /not JSON/],
    ['{"architectures": []}', /weight_map/],
    ['version https://git-lfs.github.com/spec/v1\n', /Git LFS/],
    ['', /empty/],
    [Buffer.from('\ufeff{}', 'utf16le'), /UTF-16; save it as UTF-8/],
    [Buffer.from('\ufeff{}', 'utf16le').swap16(), /UTF-16; save it as UTF-8/],
    [Buffer.from('{"é": 1}', 'latin1'), /UTF-8/],
  ])('refuses the index %j', (index, message) => {
    expectError(() => openSafetensors(model(index)), 'ERR_FORMAT', message);
  });

  test('may be a folder with one file, but not with none or two', () => {
    const folder = newDirectory();
    expectError(() => openSafetensors(folder), 'ERR_FORMAT', /no \.safetensors/);
    writeFileSync(join(folder, 'a.safetensors'), encodeSafetensors({ a: new Uint8Array(1) }));
    expect(openSafetensors(folder).names).toEqual(['a']);
    writeFileSync(join(folder, 'b.safetensors'), '');
    expectError(() => openSafetensors(folder), 'ERR_FORMAT', /several/);
  });
});
