// Each import holds the one before, so freeing them recursively would overflow the stack.
import assert from 'node:assert/strict';
import { MemoryBuffer, memoryStats } from '@strided/buffer';
import { StridedMemoryView as View } from '@strided/memoryview';
import { testAddon } from '../../support/c-addon.mjs';
import { step } from '../harness.mjs';

const c = testAddon();

function chain(link) {
  let view = View.from(c.produce({ size: 8 }).capsule);
  for (let index = 0; index < 100_000; index++) view = link(view);
  assert.deepEqual([view.get(7), c.live()], [1, 1]);
  return view;
}

function reimport(view) {
  const next = View.fromDLPack(view);
  view.close();
  return next;
}

await step('closing the end of 100,000 re-imports frees them all at once', () => {
  chain(reimport).close();
  assert.deepEqual([memoryStats().allocations, c.live()], [0, 0]);
});

await step('so does a deleter on another thread', () => {
  const view = chain(reimport);
  const tensor = c.take(view.__dlpack__());
  view.close();
  c.releaseOnThread([tensor])();
  assert.deepEqual([memoryStats().allocations, c.live()], [0, 0]);
});

await step('so does a chain of release callbacks', () => {
  const wrap = (view) => {
    const buffer = MemoryBuffer.fromHandle(view.ptr, 8, { release: view.close.bind(view) });
    const next = View.from(buffer);
    buffer.close();
    return next;
  };
  chain(wrap).close();
  assert.deepEqual([memoryStats().allocations, c.live()], [0, 0]);
});

await step('the collector frees a chain that nobody closed', () => {
  chain(View.fromDLPack);
});
