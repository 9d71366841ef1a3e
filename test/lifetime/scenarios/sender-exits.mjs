// Only workers load addons here, so Node unloads each when its worker ends.
import assert from 'node:assert/strict';
import { memoryStats } from '@strided/buffer';
import { StridedMemoryView as View } from '@strided/memoryview';
import { allAre, collect, inWorker } from '../harness.mjs';

const sender = inWorker(({ View, testAddon, post }) => {
  const size = 2 ** 22;
  const views = [
    View.empty([size], 'uint8').fill(1).sliced('::-1').copy(),
    View.from(testAddon().produce({ size }).capsule),
    View.from(testAddon().produce({ size, legacy: true }).capsule),
    View.from(new Uint8Array(size).fill(1)),
    View.from(new Uint8Array(new SharedArrayBuffer(size)).fill(1)),
  ];
  post({ tokens: views.map((view) => view.share({ copy: false })), unused: views[0].share() });
});
const { tokens, unused } = await sender.message;
await sender.exit;

console.log('tokens outlive the worker that made them, and the addons that it loaded');
for (const token of tokens) {
  const view = View.fromShared(token);
  await collect();
  allAre(view.toTypedArray({ copy: true }), 1);
  view.close();
}
View.discardShared(unused);
assert.deepEqual(memoryStats(), { allocations: 0, bytes: 0 });
