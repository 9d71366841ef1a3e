// Appending to a .npy file, which NumPy judges.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs, { appendFileSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  appendNpy,
  appendNpyAsync,
  encodeNpy,
  loadNpy,
  loadNpyAsync,
  openTensors,
  saveNpy,
  saveNpyAsync,
} from '@strided/files';
import { StridedMemoryView as View } from '@strided/memoryview';
import { describe, expect, test, vi } from 'vitest';
import { root, runSource, withSmallMount } from '../../../test/support/child.js';
import { linuxTest } from '../../../test/support/declared.js';
import { expectError, expectRejection } from '../../../test/support/errors.js';
import { file, newDirectory, npy, py, value, written } from './support.js';

const one = (...numbers) => Int32Array.from(numbers);
const loaded = (path) => value('np.load(path).tolist()', { path });

test('appends make the bytes that NumPy saves, in place', async () => {
  const path = file('a.npy');
  py.exec("table = np.arange(36_000, dtype='f4').reshape(-1, 2, 3)");
  appendNpy(path, py.eval('table[:0]'));
  const { ino } = statSync(path);
  for (const [start, stop] of [
    [0, 9],
    [9, 10],
    [10, 10],
    [10, 6000],
  ])
    await (start % 2 ? appendNpy : appendNpyAsync)(
      path,
      py.eval(`np.asfortranarray(table[${start}:${stop}])`),
    );
  expect([
    readFileSync(path).equals(readFileSync(written('b.npy', 'np.save(path, table)'))),
    statSync(path).ino,
  ]).toEqual([true, ino]);
});

test.each([
  'np.arange(9.0)',
  'np.zeros((0, 2), bool)',
  "np.arange(18, dtype='>i2').reshape(9, 2)",
  'np.arange(27).reshape(3, 9).T',
  "np.array(['a', 'βγ'] * 4)",
  "np.arange(9).astype('M8[s]')",
  `np.ones(9, [("'shape': (7,)", 'u1'), ('α', '<f8', (2,))])`,
  "np.ones(9, [(f'field {i}', 'u1') for i in range(99)])",
])('a file that NumPy saved of %s grows', (array) => {
  const path = written(
    'a.npy',
    `first = ${array}; rows = first[::-1].astype(first.dtype.newbyteorder('=')); np.save(path, first)`,
  );
  for (let count = 0; count < 12; count++) appendNpy(path, py.eval('rows'));
  const check =
    'np.array_equal(np.load(path), np.concatenate([first] + [rows] * 12)) and np.load(path).dtype == first.dtype';
  expect(value(check, { path })).toBe(true);
});

test.each([
  "{'descr': '<i4', 'fortran_order': False, 'shape': (9,), }\n",
  `{"shape":(9L,),"descr":"<i4","fortran_order":False}  \n`,
  `{'descr': '<i4', 'fortran_order': False, 'shape': ${' '.repeat(450)}(9,), }     \n`,
])("another writer's header %# is given room once, or grows where it is", (header) => {
  const path = file('a.npy', npy(header, one(...Array(9).keys())));
  const files = new Set();
  for (let number = 9; number < 101; number++) {
    appendNpy(path, one(number));
    files.add(statSync(path).ino);
  }
  expect([loaded(path), files.size]).toEqual([[...Array(101).keys()], 1]);
});

test('an empty file, as mktemp makes one, counts as missing', () => {
  const path = file('a.npy', '');
  appendNpy(path, one(1));
  expect(loaded(path)).toEqual([1]);
});

test('rows that do not fit, and files that cannot grow, are refused and change nothing', async () => {
  const matrix = encodeNpy(View.zeros([2, 3], 'int32'));
  const row = View.zeros([1, 3], 'int32');
  for (const [content, rows, code, message] of [
    [matrix, one(1, 2, 3), 'ERR_LAYOUT', /unsqueezed\(0\)/],
    [matrix, View.zeros([0, 4], 'int32'), 'ERR_LAYOUT', /must agree/],
    [matrix, View.zeros([1, 3], 'float32'), 'ERR_DTYPE', /float32.*int32/],
    [encodeNpy(View.zeros([], 'int32')), one(1), 'ERR_LAYOUT', /shape \[\]/],
    [Buffer.concat([matrix, matrix]), row, 'ERR_FORMAT', /another array/],
    [
      Buffer.concat([matrix, value("__import__('pickle').dumps(['labels'])")]),
      row,
      'ERR_FORMAT',
      /a pickle/,
    ],
    [matrix.subarray(0, -1), row, 'ERR_FORMAT', /cut short/],
    [Buffer.from('some notes, in text'), row, 'ERR_FORMAT', /text/],
  ]) {
    const path = file('a.npy', content);
    expectError(() => appendNpy(path, rows), code, message);
    await expectRejection(appendNpyAsync(path, rows), code, message);
    expect(readFileSync(path).equals(content)).toBe(true);
  }
  const path = file('a.npy');
  expectError(() => appendNpy(path, View.zeros([], 'int8')), 'ERR_LAYOUT');
  expectError(() => appendNpy(path, View.zeros([1], 'bfloat16')), 'ERR_DTYPE');
  expectError(() => appendNpy(path, row, { axis: 1 }), 'ERR_ARGUMENT', /unknown option/);
  expectError(() => appendNpy(newDirectory(), row), 'ERR_IO', /no regular file/);
  expect(existsSync(path)).toBe(false);
});

describe('calls land in their order', () => {
  test('when none is awaited, and one fails', async () => {
    const path = file('a.npy');
    const calls = Array.from({ length: 50 }, (_, i) =>
      appendNpyAsync(path, i === 7 ? new Int8Array(1) : one(i)),
    );
    const [reading, outcomes] = [loadNpyAsync(path), await Promise.allSettled(calls)];
    const expected = [...Array(50).keys()].filter((i) => i !== 7);
    expect([(await reading).toArray(), outcomes[7].reason.code]).toEqual([expected, 'ERR_DTYPE']);
  });

  test.each([0, 1, 2, 3, 5, 8])(
    'when a synchronous append comes after %d turns of the event loop',
    async (turns) => {
      const path = file('a.npy');
      const large = new Int32Array(2 ** 21).fill(2);
      const calls = [saveNpyAsync(path, one(0)), appendNpyAsync(path, one(1))];
      if (turns > 0) await Promise.all(calls);
      calls.push(
        appendNpyAsync(path, View.from(large).sliced('::-1')),
        appendNpyAsync(path, one(3)),
      );
      const refused = appendNpyAsync(path, new Int8Array(1)).catch((error) => error.code);
      for (let turn = 0; turn < turns; turn++) await new Promise(setImmediate);
      appendNpy(path, one(4));
      expect(loadNpy(path).size).toBe(large.length + 4);
      await Promise.all([...calls, appendNpyAsync(path, one(5))]);
      expect(
        value(
          '[each.tolist() for each in np.unique(np.load(path), return_index=True, return_counts=True)]',
          { path },
        ),
      ).toEqual([
        [0, 1, 2, 3, 4, 5],
        [0, 1, 2, large.length + 2, large.length + 3, large.length + 4],
        [1, 1, large.length, 1, 1, 1],
      ]);
      expect(await refused).toBe('ERR_DTYPE');
    },
  );

  test.each([0, 2])('when a synchronous save comes after %d turns', async (turns) => {
    const path = file('a.npy');
    const calls = [appendNpyAsync(path, new Int32Array(2 ** 22)), appendNpyAsync(path, one(1))];
    for (let turn = 0; turn < turns; turn++) await new Promise(setImmediate);
    saveNpy(path, one(2));
    appendNpy(path, one(3));
    await Promise.all([...calls, appendNpyAsync(path, one(4))]);
    expect(loaded(path)).toEqual([2, 3, 4]);
  });
});

test('processes that append to one new file lose no row', async () => {
  const path = file('a.npy');
  const sourceOf = (own) => `
    import { appendNpy, appendNpyAsync, StridedMemoryView as View } from 'strided';
    await new Promise((resolve) => setTimeout(resolve, ${Date.now() + 1500} - Date.now()));
    for (let i = 0; i < 200; i++) await (i % 2 ? appendNpy : appendNpyAsync)(${JSON.stringify(path)}, View.fromArray([[${own}, i]]));`;
  await Promise.all([0, 1, 2].map((own) => runSource(sourceOf(own))));
  const rows = loaded(path);
  expect([0, 1, 2].map((own) => rows.filter((row) => row[0] === own).map((row) => row[1]))).toEqual(
    Array(3).fill([...Array(200).keys()]),
  );
});

test('an append that is killed leaves the earlier rows, and the next goes on from them', async () => {
  const path = file('a.npy', encodeNpy(one(1, 2)));
  const source = `
    import { appendNpy, StridedMemoryView as View } from 'strided';
    appendNpy(process.argv[1], View.zeros([1], 'int32').broadcastTo([2 ** 30]));`;
  const child = spawn(process.execPath, ['--input-type=module', '--eval', source, path], {
    cwd: root,
  });
  await expect
    .poll(() => statSync(path).size > 1e6, { timeout: 60_000, interval: 2 })
    .toBe(true)
    .finally(() => child.kill('SIGKILL'));
  await once(child, 'exit');
  // Wine can report the exit while the child's last write is still going on.
  for (let size = 0; size !== statSync(path).size; await sleep(300)) size = statSync(path).size;
  expect([loaded(path), loadNpy(path).toArray()]).toEqual([
    [1, 2],
    [1, 2],
  ]);
  appendNpy(path, one(3));
  expect([loaded(path), statSync(path).size]).toEqual([[1, 2, 3], 140]);
});

linuxTest('a full disk is ERR_IO, and leaves the earlier rows and no more', async () => {
  const folder = newDirectory();
  const source = `
    import { statSync } from 'node:fs';
    import { appendNpy, appendNpyAsync, loadNpy } from 'strided';
    const path = ${JSON.stringify(`${folder}/a.npy`)};
    for (const append of [appendNpy, appendNpyAsync]) {
      await append(path, Int8Array.of(1));
      const { code, cause } = await (async () => append(path, new Int8Array(2 ** 22)))().catch((error) => error);
      console.log(code, cause.code, loadNpy(path).size, statSync(path).size);
    }`;
  expect(await withSmallMount(folder, source)).toBe('ERR_IO ENOSPC 1 129\nERR_IO ENOSPC 2 130\n');
});

test('the rows are on the disk before the header counts them', () => {
  const path = file('a.npy', encodeNpy(one(1)));
  const seen = [];
  using _ = vi
    .spyOn(fs, 'fsyncSync')
    .mockImplementation(() => seen.push([statSync(path).size, loaded(path)]));
  appendNpy(path, one(2));
  expect([seen, loaded(path)]).toEqual([[[136, [1]]], [1, 2]]);
});

describe.each([1, 2 ** 20])('a file of %d rows that is being read', (length) => {
  test.each([false, true])(
    "is as it was opened, after this thread's appends (mmap: %s)",
    async (mmap) => {
      const path = file('a.npy', encodeNpy(new Int32Array(length).fill(7)));
      const loading = loadNpyAsync(path, { mmap });
      appendNpy(path, one(7));
      using opened = openTensors(path, { mmap });
      const appending = appendNpyAsync(path, opened.get('arr_0'));
      expect((await opened.getAsync('arr_0')).size).toBe(length + 1);
      await appending;
      expect([opened.get('arr_0').size, (await loading).get(-1), loadNpy(path).size]).toEqual([
        length + 1,
        7,
        2 * length + 2,
      ]);
    },
  );

  test('is refused after any other write, though an append follows or comes first', () => {
    for (const change of [
      (path) => appendFileSync(path, 'x'),
      (path) => writeFileSync(path, encodeNpy(one(1, 2, 3))),
    ]) {
      for (const steps of [
        [change, (path) => appendNpy(path, one(1))],
        [(path) => appendNpy(path, one(1)), change],
      ]) {
        const path = file('a.npy', encodeNpy(new Int32Array(length)));
        using opened = openTensors(path);
        for (const step of steps) step(path);
        expectError(() => opened.get('arr_0'), 'ERR_IO', /has changed/);
      }
    }
  });
});
