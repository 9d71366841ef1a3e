// An open file gives the values that it had when it was opened, or says that it has changed.
import fs, {
  chmodSync,
  linkSync,
  readFileSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { memoryStats } from '@strided/buffer';
import {
  encodeNpy,
  encodeSafetensors,
  loadNpyAsync,
  openSafetensors,
  openTensors,
  saveNpy,
  saveNpz,
  saveSafetensors,
} from '@strided/files';
import { describe, expect, test, vi } from 'vitest';
import { expectError, expectRejection } from '../../../test/support/errors.js';
import { isWindows } from '../../../test/support/platform.mjs';
import { file, newDirectory } from './support.js';

const CHANGED = /has changed since .* opened; open it again/;
const filled = (number, length = 8) => new Float32Array(length).fill(number);

describe.each([
  ['.npy', saveNpy],
  ['.npz', (path, arr_0) => saveNpz(path, { arr_0 })],
  ['compressed .npz', (path, arr_0) => saveNpz(path, { arr_0 }, { compress: true })],
  ['safetensors', (path, arr_0) => saveSafetensors(path, { arr_0 })],
])('an open %s file', (_, save) => {
  function saved(array) {
    const path = file('a');
    save(path, array);
    return path;
  }

  test.each([
    ['the same size', 8],
    ['a larger one', 10_000],
    ['a smaller one', 1],
  ])('that is rewritten in place, to %s, says so', async (_, length) => {
    // Windows refuses to rewrite a file that is mapped.
    for (const mmap of isWindows ? [false] : [false, true]) {
      const [other, path] = [readFileSync(saved(filled(2, length))), saved(filled(1))];
      using opened = openTensors(path, { mmap });
      writeFileSync(path, other);
      expectError(() => opened.get('arr_0'), 'ERR_IO', CHANGED);
      await expectRejection(opened.getAsync('arr_0', { dtype: 'float64' }), 'ERR_IO', CHANGED);
    }
  });

  test('that is rewritten during a read says so, and keeps no memory', async () => {
    const [other, path] = [readFileSync(saved(filled(2, 2 ** 21))), saved(filled(1, 2 ** 21))];
    using opened = openTensors(path);
    const before = memoryStats().bytes;
    const reading = opened.getAsync('arr_0');
    writeFileSync(path, other);
    await expectRejection(reading, 'ERR_IO', CHANGED);
    expect(memoryStats().bytes).toBeLessThanOrEqual(before);
  });

  test.each([
    ['replaced by a save', (path) => save(path, filled(2))],
    ['removed', (path) => rmSync(path)],
    ['moved', (path) => renameSync(path, `${path}.old`)],
    ['linked to', (path) => linkSync(path, `${path}.link`)],
    ['made read-only', (path) => chmodSync(path, 0o400)],
  ])('that is %s gives its values as opened', (_, change) => {
    const path = saved(filled(1));
    using opened = openTensors(path);
    change(path);
    expect(opened.get('arr_0').get(-1)).toBe(1);
  });
});

test('a longer header is never read as values', () => {
  const path = file('a', encodeSafetensors({ a: filled(1) }));
  using opened = openSafetensors(path);
  writeFileSync(path, encodeSafetensors({ a: filled(1) }, { metadata: { note: 'x'.repeat(99) } }));
  expectError(() => opened.get('a'), 'ERR_IO', CHANGED);
});

test('a rewrite shows though its writer sets the time back', () => {
  const path = file('a', encodeNpy(filled(1, 2 ** 17)));
  utimesSync(path, 1, 1);
  using opened = openTensors(path);
  writeFileSync(path, encodeNpy(filled(2, 2 ** 17)));
  utimesSync(path, 1, 1);
  expectError(() => opened.get('arr_0'), 'ERR_IO', CHANGED);
});

test("a rewrite within one tick of the file system's clock shows", () => {
  const path = file('a', encodeNpy(filled(1)));
  const facts = fs.statSync(path);
  using _times = vi.spyOn(fs, 'fstatSync').mockReturnValue(facts);
  using _clock = vi.spyOn(Date, 'now').mockReturnValue(facts.ctimeMs);
  using opened = openTensors(path);
  expect(opened.get('arr_0').get(0)).toBe(1);
  writeFileSync(path, encodeNpy(filled(2)));
  expectError(() => opened.get('arr_0'), 'ERR_IO', CHANGED);
});

test('a rewrite during an async load shows', async () => {
  const path = file('a', encodeNpy(filled(1)));
  const loading = loadNpyAsync(path);
  writeFileSync(path, encodeNpy(new Int32Array(8)));
  await expectRejection(loading, 'ERR_IO', CHANGED);
});

describe('an open sharded model', () => {
  const NAMES = Array.from({ length: 70 }, (_, i) => `t${i}`);

  function model() {
    const folder = newDirectory();
    const index = { weight_map: Object.fromEntries(NAMES.map((name) => [name, name])) };
    writeFileSync(join(folder, 'model.safetensors.index.json'), JSON.stringify(index));
    for (const name of NAMES) rewrite(folder, name, 1);
    return folder;
  }

  function rewrite(folder, name, number) {
    writeFileSync(join(folder, name), encodeSafetensors({ [name]: filled(number) }));
  }

  test('never gives a tensor of the next checkpoint', async () => {
    const folder = model();
    using opened = openSafetensors(folder);
    opened.get('t68').close();
    for (const name of ['t0', 't68', 't69'])
      saveSafetensors(join(folder, name), { [name]: filled(2) });
    expect(['t0', 't68', 't67'].map((name) => opened.get(name).get(0))).toEqual([1, 1, 1]);
    await expectRejection(opened.getAsync('t69'), 'ERR_IO', CHANGED);
  });

  test('says that a shard was rewritten, or has come since', () => {
    const folder = model();
    rmSync(join(folder, 't1'));
    using opened = openSafetensors(folder);
    for (const name of ['t0', 't1', 't69']) {
      rewrite(folder, name, 2);
      expectError(() => opened.get(name), 'ERR_IO', CHANGED);
    }
  });
});
