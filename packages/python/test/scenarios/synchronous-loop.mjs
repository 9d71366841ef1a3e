// A loop that never yields imports and closes 10,000 arrays of 1 MiB, in under 200 MB.
import assert from 'node:assert/strict';
import { StridedMemoryView } from '@strided/memoryview';
import { python } from '../setup.mjs';

const py = python();
const np = py.import('numpy');

for (let i = 0; i < 10_000; i++) {
  const array = np.ones(1 << 17);
  const view = StridedMemoryView.from(array);
  assert.equal(view.get(-1), array.item(0));
  view.close();
  // The second half leaves the proxies to the collector.
  if (i < 5000) py.release(array);
}
const peak = process.resourceUsage().maxRSS / 1000;
assert.ok(peak < 200, `the peak was ${peak} MB`);
