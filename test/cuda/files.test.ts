import { join } from 'node:path';
import {
  appendNpy,
  encodeNpy,
  loadNpy,
  loadNpyAsync,
  openNpz,
  openSafetensors,
  saveNpz,
  saveSafetensorsAsync,
} from '@strided/files';
import { StridedMemoryView as View } from '@strided/memoryview';
import { expect, test } from 'vitest';
import { scratchDirectories } from '../examples/support.js';
import { device, pinned } from './harness.js';

const newDirectory = scratchDirectories();

test.each([
  ['device', device.memoryResource],
  ['pinned', pinned],
])('%s memory is saved, and loaded into', async (_, memoryResource) => {
  const host = View.fromTypedArray(
    Int16Array.from({ length: 30_000 }, (_, i) => i),
    { shape: [100, -1] },
  );
  using there = host.copy({ memoryResource });
  const [npz, safetensors] = ['a.npz', 'a.safetensors'].map((name) => join(newDirectory(), name));
  saveNpz(npz, { a: there.sliced('::-1') }, { compress: true });
  await saveSafetensorsAsync(safetensors, { a: there });
  using archive = openNpz(npz);
  using model = openSafetensors(safetensors);
  using reversed = archive.get('a', { memoryResource });
  using cast = await model.getAsync('a', { memoryResource, dtype: 'float32' });
  using transposed = await loadNpyAsync(encodeNpy(there.permuted([1, 0])), { memoryResource });
  expect([reversed, cast, transposed].map((view) => view.isDeviceAccessible)).toEqual([
    true,
    true,
    true,
  ]);
  expect([
    reversed.sliced('::-1').equals(host),
    cast.get(-1, -1),
    transposed.permuted([1, 0]).equals(host),
  ]).toEqual([true, 29_999, true]);
  expect(loadNpy(encodeNpy(there)).equals(host)).toBe(true);
});

test('rows of a Blob in either order are loaded into device memory, and appended from there', async () => {
  const host = View.fromTypedArray(
    Int16Array.from({ length: 300_000 }, (_, i) => i),
    { shape: [3, -1] },
  ).permuted([1, 0]);
  const options = { rows: [1, 90_000], memoryResource: device.memoryResource };
  const path = join(newDirectory(), 'a.npy');
  for (const array of [host, host.copy()]) {
    using there = await loadNpyAsync(new Blob([encodeNpy(array)]), options);
    expect(there.isDeviceAccessible).toBe(true);
    appendNpy(path, there);
  }
  expect(loadNpy(path).equals(View.concat(Array(2).fill(host.sliced('1:90000'))))).toBe(true);
});
