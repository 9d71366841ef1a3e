import assert from 'node:assert/strict';
import { MemoryBuffer, memoryStats } from '@strided/buffer';
import { StridedMemoryView as View } from '@strided/memoryview';
import { testAddon } from '../../support/c-addon.mjs';
import { allAre, MiB, step } from '../harness.mjs';

const c = testAddon();
const size = 16 * MiB;
const ones = () => View.from(c.produce({ size, shape: [4096, 4096] }).capsule);

await step('closing both sides during a copy frees them when it ends', async () => {
  const [src, dst] = [ones(), View.empty([4096, 4096], 'uint8')];
  const copying = dst.copyFromAsync(src.permuted([1, 0]));
  src.close();
  dst.close();
  assert.equal(memoryStats().allocations, 2);
  assert.equal(await copying, dst);
  assert.deepEqual([memoryStats().allocations, c.live()], [0, 0]);
});

await step('a copy of a source that is closed at once has its values', async () => {
  const src = ones();
  const copies = Array.from({ length: 6 }, () => src.sliced('::-1').copyAsync());
  src.close();
  for (const copy of await Promise.all(copies)) copy.borrow((array) => allAre(array, 1));
});

await step('a copy keeps the typed array that nothing else holds', async () => {
  const dst = View.empty([size], 'uint8');
  const copying = dst.copyFromAsync(new Uint8Array(size).fill(3));
  globalThis.gc();
  (await copying).borrow((array) => allAre(array, 3));
});

await step('a copy keeps the owner of external memory', async () => {
  const dst = View.empty([size], 'uint8');
  const start = () => {
    const owner = new Uint8Array(size).fill(4);
    const buffer = MemoryBuffer.fromHandle(View.from(owner).ptr, size, { owner });
    const copying = dst.copyFromAsync(buffer);
    buffer.close();
    return copying;
  };
  const copying = start();
  globalThis.gc();
  (await copying).borrow((array) => allAre(array, 4));
});

await step('release runs after the copy, before its promise settles', async () => {
  const address = c.allocate(size, 2);
  let releases = 0;
  const release = () => {
    releases++;
    c.deallocate(address);
  };
  const buffer = MemoryBuffer.fromHandle(address, size, { release });
  const copying = View.empty([size], 'uint8').copyFromAsync(buffer);
  buffer.close();
  assert.equal(releases, 0);
  const dst = await copying;
  assert.equal(releases, 1);
  dst.borrow((array) => allAre(array, 2));
});

await step('a refused copy holds nothing, and leaves its array transferable', async () => {
  const [src, array] = [ones(), new Uint8Array(5)];
  await assert.rejects(src.copyToAsync(array), { code: 'ERR_LAYOUT' });
  await assert.rejects(src.copyAsync({ scale: [1, 2], axis: 0 }), { name: 'StridedError' });
  src.close();
  assert.equal(memoryStats().allocations, 0);
  structuredClone(array, { transfer: [array.buffer] });
  assert.equal(array.length, 0);
});
