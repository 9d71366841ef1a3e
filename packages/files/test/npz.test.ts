import { readFileSync } from 'node:fs';
import { openNpz, saveNpz, saveNpzAsync } from '@strided/files';
import { StridedMemoryView as View } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { expectError, expectRejection } from '../../../test/support/errors.js';
import { isExtraNode } from '../../../test/support/extra-node.mjs';
import { isWindows } from '../../../test/support/platform.mjs';
import { file, ODD_NAMES, py, value, walked, written } from './support.js';

py.exec(`
  ARRAYS = {
      'f': np.arange(6, dtype='>f4').reshape(2, 3).T,
      'empty': np.zeros((0, 2), 'i1'),
      'scalar': np.array(7),
      'noise': np.random.default_rng(1).integers(0, 99, (1500, 1500), 'i4')[::-1],
      'zeros': np.zeros(5_000_000),
  }
  def same(ours, theirs):
      return np.asarray(ours).dtype == theirs.dtype and bool(np.array_equal(ours, theirs))
`);
const NAMES = value('list(ARRAYS)');
const sampleArrays = () => new Map(NAMES.map((name) => [name, py.eval('ARRAYS[name]', { name })]));

describe.each([
  ['savez', false],
  ['savez_compressed', true],
])('an archive as %s makes it', (save, compress) => {
  test('is read from a path, a mapping or bytes', async () => {
    const path = written('a.npz', `np.${save}(path, **ARRAYS)`);
    for (const archive of [
      openNpz(path),
      openNpz(path, { mmap: true }),
      openNpz(readFileSync(path)),
    ]) {
      expect([archive.names, archive.metadata, archive.info('f').shape]).toEqual([
        NAMES,
        {},
        [3, 2],
      ]);
      for (const name of NAMES) {
        using now = archive.get(name);
        using later = await archive.getAsync(name);
        expect(
          value('[same(each, ARRAYS[name]) for each in views]', { views: [now, later], name }),
        ).toEqual([true, true]);
      }
      expect(archive.get('noise', { dtype: 'float32' }).get(-1, -1)).toBe(
        value("ARRAYS['noise'][-1, -1]"),
      );
      archive.close();
    }
  });

  test('is written for NumPy, the same each time', async () => {
    const arrays = sampleArrays();
    const [path, again] = [file('a.npz'), file('b.npz')];
    saveNpz(path, arrays, { compress });
    await saveNpzAsync(again, arrays, { compress });
    expect(
      value('[same(array, ARRAYS[name]) for name, array in np.load(path).items()]', { path }),
    ).toEqual(NAMES.map(() => true));
    expect(value('zipfile.ZipFile(path).testzip()', { path })).toBe(null);
    expect([
      readFileSync(path).equals(readFileSync(again)),
      readFileSync(path).length < 2e7,
    ]).toEqual([true, compress]);
  });

  test("has each member's sizes and checksum before its data, as NumPy's has", () => {
    const path = file('a.npz');
    saveNpz(path, sampleArrays(), { compress });
    const theirs = written('b.npz', `np.${save}(path, **ARRAYS)`);
    expect([walked(path), walked(theirs)]).toEqual(
      Array(2).fill(NAMES.map((name) => `${name}.npy`)),
    );
  });

  test('keeps any name, both ways', () => {
    // Python on Windows turns a backslash into a slash.
    const names = ODD_NAMES.filter((name) => !(isWindows && name.includes('\\')));
    const [path, numbered] = [file('a.npz'), names.map((name, at) => [name, at])];
    saveNpz(path, new Map(names.map((name, at) => [name, Uint8Array.of(at)])), { compress });
    expect(
      value('[(name, array.item()) for name, array in np.load(path).items()]', { path }),
    ).toEqual(numbered);
    using archive = openNpz(written('b.npz', `np.${save}(path, **np.load(ours))`, { ours: path }));
    expect(archive.names.map((name) => [name, archive.get(name).get(0)])).toEqual(numbered);
  });

  test('lists its arrays alone, of which one that cannot be read fails alone', () => {
    const source = `
      np.${save}(path, objects=np.array([{}]), text=np.array(['ab']), n=np.arange(2))
      with zipfile.ZipFile(path, 'a') as archive:
          archive.writestr('notes.txt', 'not an array at all')
          archive.writestr('packed.npy', 'x', zipfile.ZIP_BZIP2)
          archive.mkdir('folder')
          for name in ['__MACOSX/._n.npy', '._n.npy', '.DS_Store', 'meta.json']:
              archive.writestr(name, '{}' if name == 'meta.json' else bytes(99), zipfile.ZIP_DEFLATED)
          for name in ['bare', '._own.npy']:
              archive.writestr(name, archive.read('n.npy'))
          archive.comment = b'PK\\x05\\x06 in a comment, and more after it'
    `;
    using archive = openNpz(written('a.npz', source));
    expect(archive.names).toEqual(['objects', 'text', 'n', 'packed', 'bare', '._own']);
    expectError(
      () => archive.get('objects'),
      'ERR_DTYPE',
      /"objects.npy" of .*a\.npz.*object array/,
    );
    expectError(() => archive.get('packed'), 'ERR_FORMAT', /method 12/);
    expect([archive.info('text').dtype.name, archive.get('n').toArray()]).toEqual([
      '<U2',
      [0n, 1n],
    ]);
  });

  test('with a changed byte is refused', async () => {
    const bytes = readFileSync(written('a.npz', `np.${save}(path, a=ARRAYS['noise'][:20])`));
    bytes[bytes.length >> 1] ^= 1;
    for (const source of [bytes, file('b.npz', bytes)]) {
      using archive = openNpz(source);
      expectError(() => archive.get('a'), 'ERR_FORMAT', /damaged|fewer/);
      await expectRejection(archive.getAsync('a'), 'ERR_FORMAT');
    }
  });
});

test('the arrays of an archive that Strided stored are aligned in a mapping', () => {
  const path = file('a.npz');
  saveNpz(path, { a: Uint8Array.of(1), αβ: Float64Array.of(2), longer: Int16Array.of(3) });
  using archive = openNpz(path, { mmap: true });
  expect(
    archive.names.map((name) => archive.get(name)).map((view) => [view.ptr % 64n, view.readonly]),
  ).toEqual(Array(3).fill([0n, true]));
});

test.skipIf(isExtraNode)('an archive may be empty, or have more than 65,535 members', () => {
  const [none, many] = [file('a.npz'), file('b.npz')];
  saveNpz(none, {});
  saveNpz(many, new Map(Array.from({ length: 66_000 }, (_, i) => [`a${i}`, Int32Array.of(i)])));
  expect(
    value("[len(np.load(none)), len(np.load(many)), np.load(many)['a65999'].item()]", {
      none,
      many,
    }),
  ).toEqual([0, 66_000, 65_999]);
  expect([openNpz(none).names, openNpz(many).get('a65999').get(0)]).toEqual([[], 65_999]);
});

test('sizes and counts that an archive claims are checked before they are used', () => {
  const original = readFileSync(written('a.npz', 'np.savez_compressed(path, a=np.zeros(9))'));
  const changed = (signature, offset, number) => {
    const bytes = Buffer.from(original);
    bytes.writeUInt32LE(number, bytes.lastIndexOf(signature, undefined, 'latin1') + offset);
    return () => openNpz(bytes).get('a');
  };
  expectError(changed('PK\x01\x02', 24, 2 ** 31), 'ERR_FORMAT', /cannot hold/);
  expectError(changed('PK\x01\x02', 24, 5000), 'ERR_FORMAT', /fewer than the 5000/);
  expectError(changed('PK\x01\x02', 20, 2 ** 31), 'ERR_FORMAT', /cut short/);
  expectError(changed('PK\x01\x02', 42, 3), 'ERR_FORMAT', /expected the header/);
  expectError(changed('PK\x05\x06', 12, 2 ** 31), 'ERR_FORMAT', /outside it/);
  expectError(changed('PK\x05\x06', 8, 0x00050005), 'ERR_FORMAT', /claims 5 members/);
});

test('names in another encoding that would read alike are refused', () => {
  const bytes = readFileSync(written('a.npz', 'np.savez(path, nameX=[1], nameY=[2])'));
  const text = bytes.toString('latin1').replaceAll('nameX', 'nameä').replaceAll('nameY', 'nameö');
  expectError(() => openNpz(Buffer.from(text, 'latin1')), 'ERR_FORMAT', /not UTF-8/);
});

test('names that an archive would lose are refused', () => {
  const one = View.zeros([1], 'int8');
  for (const arrays of [
    { 'a\0b': one },
    { ['x'.repeat(70_000)]: one },
    { '\ud800': one },
    { a: one, 'a.npy': one },
    new Map([[1, one]]),
    [one],
    one,
  ]) {
    expectError(() => saveNpz(file('a.npz'), arrays), 'ERR_ARGUMENT');
  }
});
