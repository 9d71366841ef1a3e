// Nothing here is closed, and gc() is never called: the loop turns between holders.
import assert from 'node:assert/strict';
import { hostMemory, memoryStats } from '@strided/buffer';
import { toCapsule } from '@strided/dlpack';
import { StridedMemoryView as View } from '@strided/memoryview';
import { testAddon } from '../../support/c-addon.mjs';
import { MiB, turn } from '../harness.mjs';

const c = testAddon();

/** Makes something from a new view, and closes the view. */
const lastHolder = (size, make) => {
  const view = View.empty([size], 'uint8');
  make(view);
  view.close();
};

const kinds = {
  views: (size) => View.empty([size], 'uint8'),
  buffers: (size) => hostMemory.allocate(size),
  imports: (size) => View.from(c.produce({ size }).capsule),
  'typed arrays': (size) => lastHolder(size, (view) => view.toTypedArray()),
  capsules: (size) => lastHolder(size, toCapsule),
  "an addon's capsules": (size) => c.produce({ size }),
};

async function drop(kind, count, size) {
  let most = 0;
  const before = c.live();
  for (let index = 0; index < count; index++) {
    kinds[kind](size);
    await turn();
    most = Math.max(most, memoryStats().bytes, (c.live() - before) * size);
  }
  console.log(`${count} dropped ${kind} of ${size} bytes held at most ${most / MiB} MiB`);
  assert.ok(most >= size && most < (count * size) / 2);
}

await drop('capsules', 10_000, MiB / 4);
for (const kind of Object.keys(kinds)) await drop(kind, 200, 16 * MiB);
