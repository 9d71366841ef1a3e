// Of several saves to one file, the one that was called last counts.
import fs, { readdirSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  loadNpyAsync,
  openTensors,
  saveNpy,
  saveNpyAsync,
  saveNpz,
  saveNpzAsync,
  saveSafetensors,
  saveSafetensorsAsync,
} from '@strided/files';
import { StridedMemoryView as View } from '@strided/memoryview';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { posixTest } from '../../../test/support/declared.js';
import { expectError, expectRejection } from '../../../test/support/errors.js';
import { file } from './support.js';

/** Earlier ones are larger, so that they would end later. */
const numbered = (number) => View.zeros([2 ** (24 - 4 * number)], 'uint8').fill(number);

function numberIn(path) {
  using opened = openTensors(path);
  return opened.get(opened.names[0]).get(-1);
}

afterEach(() => {
  vi.restoreAllMocks();
});

const byName = (save) => (path, a) => save(path, { a });

describe.each([
  ['saveNpy', saveNpy, saveNpyAsync],
  ['saveNpz', byName(saveNpz), byName(saveNpzAsync)],
  ['saveSafetensors', byName(saveSafetensors), byName(saveSafetensorsAsync)],
])('%s', (_, save, saveAsync) => {
  posixTest('takes effect in the order of its calls, however the path is spelt', async () => {
    const [path, link, folderLink] = [file('a'), file('link'), file('folder')];
    symlinkSync(path, link);
    symlinkSync(dirname(path), folderLink);
    const spellings = [relative('.', path), link, join(folderLink, 'a'), pathToFileURL(path)];
    for (const round of [spellings, spellings.toReversed()]) {
      await Promise.all(round.map((each, at) => saveAsync(each, numbered(at))));
      expect([numberIn(path), readdirSync(dirname(path))]).toEqual([3, ['a']]);
    }
  });

  test('is not undone by async saves that are waiting or under way', async () => {
    const path = file('a');
    const earlier = [saveAsync(path, numbered(0)), saveAsync(path, numbered(1))];
    while (readdirSync(dirname(path)).length === 0) await new Promise(setImmediate);
    save(path, numbered(2));
    await Promise.all(earlier);
    expect([numberIn(path), readdirSync(dirname(path))]).toEqual([2, ['a']]);
  });

  test('that fails leaves the earlier save to count', async () => {
    const path = file('a');
    const earlier = saveAsync(path, numbered(1));
    const fail = () => {
      throw new Error('no room');
    };
    vi.spyOn(fs, 'writeSync').mockImplementationOnce(fail);
    expectError(() => save(path, numbered(4)), 'ERR_IO');
    const later = saveAsync(path, numbered(5));
    await earlier;
    vi.spyOn(fs, 'write').mockImplementationOnce(fail);
    await expectRejection(later, 'ERR_IO');
    expect([numberIn(path), readdirSync(dirname(path))]).toEqual([1, ['a']]);
  });

  test('syncs its draft before it replaces a file, and not for a new one', async () => {
    const calls = [];
    for (const name of ['fsync', 'fsyncSync', 'renameSync'] as const) {
      const real = fs[name];
      vi.spyOn(fs, name).mockImplementation((...args) => {
        calls.push(name.replace('Sync', ''));
        return real(...args);
      });
    }
    const path = file('a');
    const overtaken = saveAsync(path, numbered(4));
    save(path, numbered(5));
    await overtaken;
    expect(calls.splice(0)).toEqual(['rename']);
    save(path, numbered(5));
    await saveAsync(path, numbered(5));
    expect(calls).toEqual(['fsync', 'rename', 'fsync', 'rename']);
  });
});

test('an async load gives what the save before it wrote, and not what the next writes', async () => {
  const path = file('a.npy');
  const [, loaded] = await Promise.all([
    saveNpyAsync(path, numbered(1)),
    loadNpyAsync(relative('.', path)),
    saveNpyAsync(path, numbered(5)),
  ]);
  expect([loaded.get(0), numberIn(path)]).toEqual([1, 5]);
});
