// What holds for every format: wrong files, lifetimes, mappings and damage.

import { execFileSync } from 'node:child_process';
import { fstatSync, readdirSync, readFileSync, truncateSync } from 'node:fs';
import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';
import { memoryStats } from '@strided/buffer';
import {
  encodeNpy,
  encodeSafetensors,
  loadNpy,
  loadNpyAsync,
  mapFile,
  openNpz,
  openSafetensors,
  openTensors,
  saveNpy,
  saveNpyAsync,
  saveNpz,
} from '@strided/files';
import { StridedMemoryView as View } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { runSource } from '../../../test/support/child.js';
import { posixTest } from '../../../test/support/declared.js';
import { expectError, expectRejection } from '../../../test/support/errors.js';
import { settledStats } from '../../../test/support/memory.mjs';
import { isWindows, linkToFile } from '../../../test/support/platform.mjs';
import { caught, collect } from '../../python/test/setup.mjs';
import { testDamage } from './damage.js';
import { file, newDirectory, py, SMALL_GGUF, written } from './support.js';

const numbers = Int32Array.from({ length: 40 }, (_, i) => i);
const SAMPLES = {
  npy: readFileSync(
    written(
      'a.npy',
      "np.save(path, np.zeros((2, 3), [('a', '<i2', (2,)), ('b', [('c', '>f4')])]))",
    ),
  ),
  npz: readFileSync(written('a.npz', 'np.savez(path, a=numbers, b=np.eye(2))', { numbers })),
  compressed: readFileSync(
    written('a.npz', 'np.savez_compressed(path, a=numbers, b=np.eye(2))', { numbers }),
  ),
  gguf: readFileSync(written('a.gguf', SMALL_GGUF)),
  safetensors: Buffer.from(
    encodeSafetensors(
      { a: numbers, b: View.zeros([2, 1], 'float4_e2m1fn_x2') },
      { metadata: { k: 'v' } },
    ),
  ),
};
const OPENERS = [loadNpy, openNpz, openSafetensors, openTensors];
/** Windows has no list of them, so each of the first numbers is tried. */
const openFiles = () =>
  isWindows ? [...Array(1024).keys()].filter(isOpen).length : readdirSync('/dev/fd').length;

function isOpen(descriptor) {
  try {
    return fstatSync(descriptor).isFile();
  } catch {
    return false;
  }
}

test.each([
  ['version https://git-lfs.github.com/spec/v1\noid sha256:abc\nsize 12\n', /Git LFS pointer/],
  ['\n<!DOCTYPE html><title>404</title>', /HTML/],
  ['{"error": "Unauthorized"}', /JSON/],
  ['Entry not found', /text/],
  ['', /empty/],
  [gzipSync(SAMPLES.npy), /gzip/],
  [Buffer.from(String(SAMPLES.npy)), /handled as text/],
  [py.toJs(py.eval("__import__('pickle').dumps([1])")), /pickle/],
  [SAMPLES.npy.subarray(0, 4), /cut short/],
])('wrong file %# is named for what it is', (content, message) => {
  const path = file('model', content);
  for (const open of OPENERS) expectError(() => open(path), 'ERR_FORMAT', message);
});

test('a file of another format says which function opens it', () => {
  expectError(() => loadNpy(file('a.npy', SAMPLES.npz)), 'ERR_FORMAT', /\.npz.*openNpz/);
  expectError(() => openNpz(SAMPLES.safetensors), 'ERR_FORMAT', /openSafetensors/);
  expectError(() => openSafetensors(SAMPLES.npy), 'ERR_FORMAT', /loadNpy/);
  const pickled = written(
    'a.pt',
    "with zipfile.ZipFile(path, 'w') as z: z.writestr('a/data.pkl', '')",
  );
  expectError(() => openNpz(pickled), 'ERR_FORMAT', /PyTorch checkpoint; use openTensors/);
});

test("a failed system call is ERR_IO, with Node's error as its cause", async () => {
  const missing = file('no\x1b.npy');
  for (const open of [...OPENERS, mapFile]) {
    const error = caught(() => open(missing));
    expect([error.code, error.cause.code, error.message.includes('\x1b')]).toEqual([
      'ERR_IO',
      'ENOENT',
      false,
    ]);
  }
  expect(caught(() => loadNpy(newDirectory())).cause.code).toBe('EISDIR');
  await expectRejection(loadNpyAsync(missing), 'ERR_IO');
});

posixTest('a pipe is refused, with no wait for its writer', () => {
  const pipe = file('pipe');
  execFileSync('mkfifo', [pipe]);
  expectError(() => loadNpy(pipe), 'ERR_IO', /no regular file/);
});

test.each([5, null, {}, '', 'a\0b', new URL('ftp://localhost/a.npy'), 'https://localhost/a.npy'])(
  'the source %o is refused',
  async (source) => {
    for (const open of OPENERS) expectError(() => open(source), 'ERR_ARGUMENT');
    await expectRejection(loadNpyAsync(source), 'ERR_ARGUMENT');
  },
);

test('an unknown option is refused by every call that reads', async () => {
  const [path, odd] = [file('a.npy', SAMPLES.npy), { mmpa: true }];
  using opened = openTensors(path);
  for (const open of [...OPENERS, mapFile, opened.get.bind(opened), opened.info.bind(opened)])
    expectError(() => open(path, odd), 'ERR_ARGUMENT', /unknown option 'mmpa'/);
  for (const reading of [loadNpyAsync(path, odd), opened.getAsync('arr_0', odd)])
    await expectRejection(reading, 'ERR_ARGUMENT', /unknown option 'mmpa'/);
});

test('bytes are aliased, within their own window', () => {
  const whole = Buffer.concat([Buffer.alloc(3), encodeNpy(numbers)]);
  const view = loadNpy(new DataView(whole.buffer, whole.byteOffset + 3, whole.length - 3));
  view.set([39], 7);
  expect([view.get(38), whole.readInt32LE(whole.length - 4)]).toEqual([38, 7]);
});

describe.each(['npz', 'compressed', 'safetensors'])('an open %s file', (format) => {
  test.each([false, true])(
    'gives owners that outlive it, and leaves nothing open (mmap: %s)',
    async (mmap) => {
      await collect(py);
      const [path, before] = [file('a', SAMPLES[format]), [settledStats(), openFiles()]];
      const opened = openTensors(path, { mmap });
      const [now, later] = [opened.get('a'), opened.getAsync('a')];
      expectError(() => opened.get('c'), 'ERR_ARGUMENT', /no tensor .c.; it has "a", "b"/);
      expectError(() => opened.get('a', { dtype: 'complex64' }), 'ERR_DTYPE');
      opened.close();
      opened.close();
      await expectRejection(opened.getAsync('a'), 'ERR_CLOSED');
      for (const view of [now, await later]) {
        expect([view.equals(numbers), view.readonly]).toEqual([
          true,
          mmap && format !== 'compressed',
        ]);
        view.close();
      }
      expect([memoryStats(), openFiles()]).toEqual(before);
    },
  );

  test('is closed when it is collected, and is no crash if it is cut meanwhile', async () => {
    await collect(py);
    const [path, before] = [file('a', SAMPLES[format]), openFiles()];
    (() => {
      const opened = openTensors(path);
      truncateSync(path, 70);
      expectError(() => opened.get('a'), 'ERR_IO', /has changed/);
    })();
    await collect(py);
    expect(openFiles()).toBe(before);
  });
});

describe('mapFile', () => {
  test.each([
    [undefined, 'ERR_READONLY', 1],
    ['write', undefined, 9],
    ['copy-on-write', undefined, 1],
  ])('in mode %s', (mode, refusal, inFile) => {
    const path = file('raw', Int16Array.of(0, 1, 2, 3, 4));
    using view = mapFile(path, { mode, dtype: 'int16', shape: [-1, 2], byteOffset: 2 });
    expect(view.toArray()).toEqual([
      [1, 2],
      [3, 4],
    ]);
    if (refusal) expectError(() => view.fill(9), refusal);
    else expect(view.fill(9).get(0, 0)).toBe(9);
    // Ignoring the read-only flag, as PyTorch does, must neither crash nor reach the file.
    view.borrow((values) => values.fill(9), { copy: false });
    expect(readFileSync(path).readInt16LE(2)).toBe(inFile);
  });

  test('checks its shaping against the file', () => {
    const path = file('raw', new Uint8Array(5));
    expectError(() => mapFile(path, { shape: [6] }), 'ERR_BOUNDS', path);
    expectError(() => mapFile(path, { dtype: 'int16' }), 'ERR_LAYOUT');
    expectError(() => mapFile(path, { mode: 'r' }), 'ERR_ARGUMENT');
    expect(mapFile(file('empty', '')).shape).toEqual([0]);
  });

  test('a file that is mapped for writing is not replaced, whatever holds the mapping', async () => {
    const [path, link] = [file('raw', Uint8Array.of(1, 2)), file('link')];
    linkToFile(path, link);
    const saving = saveNpyAsync(path, numbers);
    const mapping = mapFile(path, { mode: 'write' });
    await expectRejection(saving, 'ERR_IO', /mapped for writing/);
    expectError(() => saveNpy(path, mapping), 'ERR_IO', /mapped for writing/);
    const holder = mapping.retain();
    mapping.close();
    expectError(() => saveNpz(link, { numbers }), 'ERR_IO', /mapped for writing/);
    holder.fill(9);
    expect([[...readFileSync(path)], readdirSync(dirname(path))]).toEqual([[9, 9], ['raw']]);
    holder.close();
    saveNpy(path, numbers);
    expect(loadNpy(path).get(-1)).toBe(39);
  });

  test.each(['.fill(9)', '.toTypedArray().fill(9)'])(
    'a mapping that was dropped after %s does not stop a save',
    async (use) => {
      const source = `
        import { loadNpy, mapFile, saveNpy } from 'strided';
        const path = ${JSON.stringify(file('raw', 'bytes'))};
        (() => void mapFile(path, { mode: 'write' })${use})();
        saveNpy(path, Uint8Array.of(5));
        console.log(loadNpy(path).get(0));`;
      expect(await runSource(source)).toBe('5\n');
    },
  );

  test('a mapped array may be saved over its own file', () => {
    const path = file('a.npy', encodeNpy(numbers));
    using view = loadNpy(path, { mmap: true });
    saveNpy(path, view.sliced('::-1'));
    expect([view.get(0), loadNpy(path).get(0)]).toEqual([0, 39]);
  });
});

describe.each(Object.entries(SAMPLES))('a damaged %s file', (_, sample) => testDamage(sample));
