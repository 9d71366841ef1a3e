// No finalizer runs in a synchronous loop, so close() alone must give the memory back.
import assert from 'node:assert/strict';
import { memoryStats } from '@strided/buffer';
import { StridedMemoryView as View } from '@strided/memoryview';
import { testAddon } from '../../support/c-addon.mjs';
import { MiB, step } from '../harness.mjs';

const c = testAddon();

await step('10,000 arrays of 1 MiB are imported, read and closed in under 200 MB', () => {
  let [sum, peak] = [0, 0];
  for (let index = 0; index < 10_000; index++) {
    const view = View.from(c.produce({ size: MiB }).capsule);
    if (index % 2) sum += view.borrow((array) => array[index]);
    else for (let at = 0; at < 20; at++) sum += view.get(at);
    if (index % 25 === 0) peak = Math.max(peak, process.memoryUsage.rss());
    view.close();
  }
  assert.deepEqual([sum, c.deleted(), memoryStats().allocations], [105_000, 10_000, 0]);
  console.log(`peak resident size: ${peak >> 20} MiB`);
  assert.ok(peak < 200e6);
});
