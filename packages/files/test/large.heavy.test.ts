import { rmSync } from 'node:fs';
import {
  loadNpy,
  openNpz,
  openSafetensors,
  saveNpy,
  saveNpz,
  saveSafetensors,
} from '@strided/files';
import { StridedMemoryView as View } from '@strided/memoryview';
import { expect, test } from 'vitest';
import { file, py, value, walked, written } from './support.js';

const LONG = { timeout: 600_000 };
const ROWS = 4100;
const row = View.fromTypedArray(new Uint8Array(2 ** 20).map((_, i) => i % 251));
const big = row.broadcastTo([ROWS, row.size]);
const after = Int16Array.of(7);
const last = row.get(-1);

test('an archive past 4 GiB goes to NumPy, and back', LONG, () => {
  const ours = file('a.npz');
  saveNpz(ours, { big, α: after });
  py.exec('archive = np.load(ours); big, after = archive["big"], archive["α"]; archive.close()', {
    ours,
  });
  expect(value('[big.shape, big[-1, -1], after]')).toEqual([[ROWS, row.size], last, [7]]);
  expect(walked(ours)).toEqual(['big.npy', 'α.npy']);
  rmSync(ours);
  const theirs = written('b.npz', 'np.savez(path, big=big, α=after); del big');
  using archive = openNpz(theirs);
  using loaded = archive.get('big');
  expect([loaded.sliced(-1).equals(row), archive.get('α').get(0)]).toEqual([true, 7]);
  rmSync(theirs);
});

test('a .npy and a safetensors file past 4 GiB are mapped', LONG, () => {
  const path = file('a');
  saveNpy(path, big);
  using array = loadNpy(path, { mmap: true });
  expect([array.get(-1, -1), value("np.load(path, mmap_mode='r')[-1, -1]", { path })]).toEqual([
    last,
    last,
  ]);
  array.close();
  rmSync(path);
  saveSafetensors(path, { big, after: Uint8Array.of(7) });
  using model = openSafetensors(path);
  expect([
    model.get('after').get(0),
    value("safetensors.safe_open(path, 'np').get_tensor('after')", { path }),
  ]).toEqual([7, [7]]);
  rmSync(path);
});
