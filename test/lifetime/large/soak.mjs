import assert from 'node:assert/strict';
import { getHeapStatistics } from 'node:v8';
import { MemoryBuffer, memoryStats } from '@strided/buffer';
import { capsuleFromPointer, capsuleToPointer, closeCapsule, toCapsule } from '@strided/dlpack';
import { StridedMemoryView as View } from '@strided/memoryview';
import { testAddon } from '../../support/c-addon.mjs';
import { collect, collectUntil, MiB, refuses, step, turn } from '../harness.mjs';

const c = testAddon();
const address = c.allocate(256, 1);
let unreleased = 0;

function adopted(options) {
  const buffer = MemoryBuffer.fromHandle(address, 256, options);
  const view = View.from(buffer);
  buffer.close();
  return view;
}

const imports = [
  () => View.from(c.produce({ size: 256 }).capsule),
  () => View.from(c.produce({ size: 256, legacy: true }).capsule),
  () => View.from(new Uint8Array(256)),
  () => View.zeros([16, 16], 'uint8'),
  () => adopted({ owner: {} }),
  () => ++unreleased && adopted({ release: () => unreleased-- }),
  () =>
    View.from({
      __array_interface__: { shape: [256], typestr: '|u1', data: [address, true], version: 3 },
    }),
];

const exports = [
  (view) => closeCapsule(view.__dlpack__()),
  (view) => toCapsule(view),
  (view) => View.fromDLPack(view.sliced('::-1')).close(),
  (view) => View.fromDLPack(view),
  (view) => View.from(toCapsule(view, { copy: true })).close(),
  (view) => c.release(c.take(toCapsule(view))),
  (view) => closeCapsule(capsuleFromPointer(capsuleToPointer(toCapsule(view)))),
  (view) => View.fromArrayInterface(view).close(),
  (view) => View.discardShared(view.share({ copy: false })),
  (view) => view.toTypedArray(),
  (view) => view.borrow(() => {}, { copy: false }),
];

/** The lengths of the two lists and 3 share no factor, so every combination comes up. */
async function exchange(pairs) {
  for (let index = 0; index < pairs; index++) {
    const view = imports[index % imports.length]();
    exports[index % exports.length](view);
    if (index % 101 === 0) refuses('ERR_DEVICE', () => toCapsule(view, { dlDevice: [2, 0] }));
    if (index % 3 !== 0) view.close();
    if (index % 500 === 0) await turn();
    // Regular collections keep the heap's own growth from hiding a leak, or looking like one.
    if (index % 10_000 === 0) globalThis.gc();
  }
  await collectUntil(() => c.live() + unreleased + memoryStats().allocations === 0);
  await collect();
  // V8 keeps enlarging its empty nursery, to 64 MiB and more on Node 24, which is no leak.
  const { total_physical_size: heap, used_heap_size: used } = getHeapStatistics();
  return process.memoryUsage.rss() - (heap - used);
}

await step('a million imports and exports leave nothing behind', async () => {
  const warm = await exchange(100_000);
  const end = await exchange(500_000);
  console.log(`resident: ${warm >> 20} MiB after the warm-up, ${end >> 20} MiB at the end`);
  // The smallest block that malloc gives, leaked once a pair, would be 15 MiB.
  assert.ok(end - warm < 12 * MiB);
});
