// Windows does not simply replace a file that is open or mapped.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs, { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, toNamespacedPath } from 'node:path';
import { pathToFileURL } from 'node:url';
import { loadNpy, openTensors, saveModel, saveNpy, saveNpyAsync } from '@strided/files';
import { expect, onTestFinished, test, vi } from 'vitest';
import { expectError, expectRejection } from '../../../test/support/errors.js';
import { venvPython } from '../../python/test/setup.mjs';
import { file, newDirectory, py } from './support.js';

const visible = (path) => readdirSync(dirname(path)).filter((name) => !name.startsWith('.'));

function saved() {
  const path = file('a.npy');
  saveNpy(path, Int8Array.of(1));
  return path;
}

/** Has another program open the file as most do, which forbids a rename, for so many seconds. */
async function lock(path, seconds) {
  const source = `import sys, time; file = open(sys.argv[1]); print(flush=True); time.sleep(${seconds})`;
  const child = spawn(venvPython, ['-c', source, path], { stdio: ['ignore', 'pipe', 'inherit'] });
  const ended = once(child, 'exit');
  onTestFinished(async () => {
    child.kill();
    await ended;
  });
  await once(child.stdout, 'data');
}

test.each([saveNpy, saveNpyAsync])(
  '%o replaces a mapped file, which keeps its values',
  async (save) => {
    const path = saved();
    const mapped = loadNpy(path, { mmap: true });
    await save(path, Int8Array.of(2));
    expect([mapped.get(0), loadNpy(path).get(0), visible(path)]).toEqual([1, 2, ['a.npy']]);
    mapped.close();
    await save(path, Int8Array.of(3));
    expect(readdirSync(dirname(path))).toEqual(['a.npy']);
  },
);

test('a model is replaced while its shards are mapped', () => {
  const folder = newDirectory();
  saveModel(folder, { a: Int8Array.of(1), b: Int8Array.of(1) }, { maxShardBytes: 1 });
  using old = openTensors(folder, { mmap: true });
  using mapped = old.get('b');
  saveModel(folder, { b: Int8Array.of(2) });
  using opened = openTensors(folder);
  expect([mapped.get(0), opened.get('b').get(0), visible(join(folder, 'x'))]).toEqual([
    1,
    2,
    ['model.safetensors'],
  ]);
});

test.each([saveNpy, saveNpyAsync])('%o waits for a passing lock', async (save) => {
  const path = saved();
  await lock(path, 0.3);
  await save(path, Int8Array.of(2));
  expect([loadNpy(path).get(0), readdirSync(dirname(path))]).toEqual([2, ['a.npy']]);
});

test('a lock that lasts is named as the cause, before anything is written', async () => {
  const path = saved();
  await lock(path, 60);
  using opening = vi.spyOn(fs, 'openSync');
  await expectRejection(
    saveNpyAsync(path, Int8Array.of(2)),
    'ERR_IO',
    `"${path}": a program has it open`,
  );
  expect(opening.mock.calls.filter(([, flags]) => flags === 'wx')).toEqual([]);
  expect(loadNpy(path).get(0)).toBe(1);
});

test("NumPy's mapping is named as a cause while it is held, and stops nothing once it is dropped", () => {
  const path = saved();
  py.exec('held = np.load(path, mmap_mode="r+")', { path });
  expectError(() => saveNpy(path, Int8Array.of(2)), 'ERR_IO', /numpy\.memmap/);
  (() => void py.eval('globals().pop("held")'))();
  saveNpy(path, Int8Array.of(2));
  expect(loadNpy(path).get(0)).toBe(2);
});

test('a failure between the two renames puts the open file back', () => {
  const path = saved();
  const [before, real] = [readFileSync(path), fs.renameSync];
  using _opened = openTensors(path);
  using _failing = vi.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
    if (to === path && !fs.existsSync(path) && from.endsWith('.tmp'))
      throw Object.assign(new Error('the disk failed'), { code: 'EIO' });
    real(from, to);
  });
  try {
    saveNpy(path, Int8Array.of(2));
    // This file system has replaced it in one step.
    expect(loadNpy(path).get(0)).toBe(2);
  } catch (error) {
    expect([error.cause.code, readFileSync(path)]).toEqual(['EIO', before]);
  }
  expect(readdirSync(dirname(path))).toEqual(['a.npy']);
});

test('saves take effect in order, by any spelling of the path and from another drive', async () => {
  const path = join(newDirectory(), 'Größe 写真.npy');
  writeFileSync(path, '');
  const spellings = [
    path,
    path.replaceAll('\\', '/'),
    path.replace(/^\w/, (drive) => drive.toLowerCase()).replace('.npy', '.NPY'),
    toNamespacedPath(path),
    pathToFileURL(path),
  ];
  await Promise.all(
    spellings.map((each, at) => saveNpyAsync(each, new Int8Array(16 ** (5 - at)).fill(at))),
  );
  expect(spellings.map((each) => loadNpy(each).get(0))).toEqual([4, 4, 4, 4, 4]);
  expect(readdirSync(dirname(path))).toEqual(['Größe 写真.npy']);
});
