// Rows, progress and signals, from every kind of source.
import { readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { memoryStats } from '@strided/buffer';
import { encodeNpy, loadNpy, loadNpyAsync, openTensors, openTensorsAsync } from '@strided/files';
import { describe, expect, test } from 'vitest';
import { expectError, expectRejection } from '../../../test/support/errors.js';
import { settledStats } from '../../../test/support/memory.mjs';
import { rejection } from '../../python/test/setup.mjs';
import { servers } from './server.js';
import { py, value, written } from './support.js';

const serve = servers();

py.exec("table = np.arange(7 * 90_001 * 3, dtype='i4').reshape(7, 90_001, 3)");

const FILES = {
  '.npy': 'np.save(path, table)',
  'Fortran .npy': 'np.save(path, np.asfortranarray(table))',
  'long Fortran .npy': 'np.save(path, np.asfortranarray(table.swapaxes(0, 1)))',
  '.npz': 'np.savez(open(path, "wb"), table)',
  'compressed Fortran .npz':
    'np.savez_compressed(open(path, "wb"), np.asfortranarray(table.swapaxes(0, 1)))',
  safetensors: 'safetensors.numpy.save_file({"arr_0": table}, path)',
  GGUF: 'write_gguf(path, {"arr_0": table})',
};

/** A program's own source, which notes what it is asked for. */
function sourceOver(bytes, asked = []) {
  return {
    size: bytes.length,
    async read(offset, length) {
      asked.push(length);
      return bytes.subarray(offset, offset + length);
    },
  };
}

const SOURCES = {
  path: (path) => [path],
  mapping: (path) => [path, { mmap: true }],
  bytes: (path) => [readFileSync(path)],
  Blob: (path) => [new Blob([readFileSync(path)])],
  ByteSource: (path) => [sourceOver(readFileSync(path))],
  URL: async (path) => [(await serve(dirname(path))).url(basename(path))],
};

describe.each(Object.entries(FILES))('a %s file', (format, save) => {
  const path = written('a.npy', save);
  const table =
    format.includes('long') || format.includes('compressed') ? 'table.swapaxes(0, 1)' : 'table';
  const shape = value(`${table}.shape`);

  test.each(Object.entries(SOURCES))('gives any rows from a %s', async (_, sourceOf) => {
    using opened = await openTensorsAsync(...(await sourceOf(path)));
    expect([opened.names, opened.info('arr_0').shape]).toEqual([['arr_0'], shape]);
    for (const [rows, dtype] of [
      [undefined],
      [[0, shape[0]], 'float64'],
      [[2, 3]],
      [[3, shape[0]], 'float64'],
      [[shape[0], shape[0]]],
    ]) {
      const reports = [];
      using array = await opened.getAsync('arr_0', {
        rows,
        dtype,
        onProgress: (each) => reports.push(each),
      });
      const expected = py.eval(`${table}[${rows?.join(':') ?? ':'}].astype(kind)`, {
        kind: dtype ?? 'i4',
      });
      expect([array.equals(expected), array.isOwner], `${rows}`).toEqual([true, true]);
      const loaded = reports.map((each) => each.loaded);
      expect([reports.at(-1), loaded]).toEqual([
        { loaded: 4 * array.size, total: 4 * array.size },
        loaded.toSorted((a, b) => a - b),
      ]);
    }
  });
});

test('loadNpy and get take rows, of records too', () => {
  const path = written(
    'a.npy',
    "np.save(path, np.asfortranarray(np.arange(12).reshape(4, 3).astype(np.dtype('u1, i4', align=True))))",
  );
  for (const array of [
    loadNpy(path, { rows: [1, 3] }),
    openTensors(path).get('arr_0', { rows: [1, 3] }),
  ])
    expect(array.field('f1').toArray()).toEqual([
      [3, 4, 5],
      [6, 7, 8],
    ]);
});

test.each([
  [[2, 1], 'ERR_BOUNDS'],
  [[0, 4], 'ERR_BOUNDS'],
  [[-1, 2], 'ERR_BOUNDS'],
  [[0.5, 1], 'ERR_ARGUMENT'],
  [[1], 'ERR_ARGUMENT'],
  ['0:1', 'ERR_ARGUMENT'],
])('the rows %j of three are %s', async (rows, code) => {
  const bytes = encodeNpy(new Int8Array(3));
  expectError(() => loadNpy(bytes, { rows }), code, /rows/);
  await expectRejection(loadNpyAsync(new Blob([bytes]), { rows }), code, /rows/);
});

test('a tensor with no axes has no rows', () => {
  expectError(
    () => loadNpy(written('a.npy', 'np.save(path, 1)'), { rows: [0, 0] }),
    'ERR_BOUNDS',
    /no rows/,
  );
});

describe('a large tensor', () => {
  const path = written('a.npy', "np.save(path, np.ones(2 ** 26 + 1, 'u1'))");

  test.each(['path', 'Blob', 'URL'])(
    'from a %s stops at an abort or a throw, and keeps no memory',
    async (kind) => {
      using opened = await openTensorsAsync(...(await SOURCES[kind](path)));
      const before = settledStats();
      for (const dtype of [undefined, 'int8']) {
        const [controller, reports] = [new AbortController(), []];
        const onProgress = ({ loaded }) => [reports.push(loaded), controller.abort('enough')];
        expect(
          await rejection(
            opened.getAsync('arr_0', { dtype, signal: controller.signal, onProgress }),
          ),
        ).toBe('enough');
        expect(Math.max(...reports)).toBeLessThan(2 ** 26);
      }
      const failure = new Error('mine');
      const fail = () => {
        throw failure;
      };
      expect(await rejection(opened.getAsync('arr_0', { onProgress: fail }))).toBe(failure);
      expect(memoryStats()).toEqual(before);
      using array = await opened.getAsync('arr_0');
      expect(array.get(-1)).toBe(1);
    },
  );

  test('gives a row for little more than its own bytes', async () => {
    const asked = [];
    using row = await loadNpyAsync(sourceOver(readFileSync(path), asked), {
      rows: [2 ** 25, 2 ** 25 + 9],
    });
    expect([row.shape, asked]).toEqual([[9], [2 ** 16, 9]]);
  });
});

describe('a source that is only async', () => {
  const bytes = encodeNpy(new Int8Array(2 ** 17));

  test('has get name getAsync, and cannot be mapped, or opened by a synchronous call', async () => {
    const blob = new Blob([bytes]);
    using opened = await openTensorsAsync(blob);
    expectError(() => opened.get('arr_0'), 'ERR_ARGUMENT', /getAsync/);
    expectError(() => encodeNpy(opened), 'ERR_ARGUMENT', /Async/);
    expectError(() => openTensors(blob), 'ERR_ARGUMENT', /openTensorsAsync/);
    await expectRejection(openTensorsAsync(blob, { mmap: true }), 'ERR_ARGUMENT', /mmap/);
  });

  test.each([
    [{ size: -1 }, 'ERR_ARGUMENT', /size/],
    [{ size: 9n }, 'ERR_ARGUMENT', /size/],
    [{ read: async () => new ArrayBuffer(9) }, 'ERR_ARGUMENT', /must give a Uint8Array/],
    [{ read: async () => bytes.subarray(0, 9) }, 'ERR_IO', /gave 9 bytes/],
    [{ read: async () => bytes }, 'ERR_IO', /gave 131\d+ bytes/],
    [{ read: () => Promise.reject(new Error('no bucket')) }, 'ERR_IO', /no bucket/],
  ])('is not trusted: %o', async (fault, code, message) => {
    await expectRejection(loadNpyAsync({ ...sourceOver(bytes), ...fault }), code, message);
  });

  test('is given a signal, and need not heed it', async () => {
    const [controller, signals] = [new AbortController(), []];
    const read = (_, __, { signal }) => new Promise(() => controller.abort(signals.push(signal)));
    expect(await rejection(openTensorsAsync({ size: 99, read }, controller))).toBe(1);
    expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
  });

  test('names a file that is wrong', async () => {
    await expectRejection(
      openTensorsAsync(new File(['<html>'], 'a.gguf')),
      'ERR_FORMAT',
      /^"a.gguf".*HTML/,
    );
  });
});

test.each([{ signal: 1 }, { onProgress: 1 }, { fetch: 1 }, { headers: 1 }, { stallMs: 0 }])(
  '%o is refused',
  async (options) => {
    const bytes = encodeNpy(new Int8Array(1));
    await expectRejection(
      loadNpyAsync(bytes, options),
      'ERR_ARGUMENT',
      `${Object.keys(options)} must`,
    );
    expectError(() => loadNpy(bytes, options), 'ERR_ARGUMENT', /unknown option/);
  },
);
