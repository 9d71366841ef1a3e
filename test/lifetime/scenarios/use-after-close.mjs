import assert from 'node:assert/strict';
import { MemoryBuffer, memoryStats } from '@strided/buffer';
import { exportDLPack, toCapsule } from '@strided/dlpack';
import { StridedMemoryView as View } from '@strided/memoryview';
import { testAddon } from '../../support/c-addon.mjs';
import { allAre, collect, MiB, orders, refuses, step } from '../harness.mjs';

const c = testAddon();
const other = new Uint8Array(MiB);

const owners = {
  allocated: () => View.zeros([MiB], 'uint8').fill(1),
  imported: () => View.from(c.produce({ size: MiB }).capsule),
  'typed array': () => View.from(new Uint8Array(MiB).fill(1)),
  external() {
    const address = c.allocate(MiB, 1);
    const buffer = MemoryBuffer.fromHandle(address, MiB, { release: () => c.deallocate(address) });
    const view = View.fromBuffer(buffer, { dtype: 'uint8' });
    buffer.close();
    return view;
  },
};

const uses = [
  (view) => view.ptr,
  (view) => view.get(0),
  (view) => view.set([0], 1),
  (view) => view.fill(1),
  (view) => view.toArray(),
  (view) => view.toTypedArray(),
  (view) => view.toTypedArray({ copy: true }),
  (view) => view.borrow(() => {}),
  (view) => view.sliced('1:'),
  (view) => view.view({ dtype: 'int8' }),
  (view) => view.copy(),
  (view) => view.contiguous(),
  (view) => view.copyFrom(other),
  (view) => view.copyTo(other),
  (view) => view.retain(),
  (view) => view.share(),
  (view) => view.__dlpack__(),
  (view) => view.__array_interface__,
  (view) => view.buffer.handle,
  (view) => view.buffer.fill(0),
  (view) => view.buffer.retain(),
  (view) => exportDLPack(view),
  (view) => toCapsule(view),
  (view) => View.from(view),
  (view) => View.fromBuffer(view.buffer, { dtype: 'uint8' }),
];

for (const [kind, make] of Object.entries(owners)) {
  await step(`every use of a closed view throws: ${kind}`, async () => {
    const owner = make();
    const derived = owner.sliced(':');
    // Many reads make the view cache a DataView, which must not outlive the memory.
    for (let index = 0; index < 100; index++) assert.equal(derived.get(index), 1);
    const dict = owner.__array_interface__;
    owner.close();
    owner.close();
    assert.equal(memoryStats().allocations, 0);
    for (const view of [owner, derived]) {
      for (const use of uses) refuses('ERR_CLOSED', () => use(view));
      await assert.rejects(view.copyAsync(), { code: 'ERR_CLOSED' });
      await assert.rejects(view.copyFromAsync(other), { code: 'ERR_CLOSED' });
      await assert.rejects(view.copyToAsync(other), { code: 'ERR_CLOSED' });
    }
    refuses('ERR_CLOSED', () => View.fromArrayInterface(dict));
  });

  await step(`what has left the library outlives its closed owner: ${kind}`, async () => {
    const owner = make();
    const [array, capsule, token] = [
      owner.toTypedArray(),
      toCapsule(owner),
      owner.share({ copy: false }),
    ];
    const [retained, byDict] = [owner.retain(), View.fromArrayInterface(owner)];
    owner.close();
    await collect();
    for (const view of [View.from(capsule), View.fromShared(token), retained, byDict]) {
      allAre(view.toTypedArray({ copy: true }), 1);
      view.close();
    }
    await collect();
    allAre(array, 1);
  });

  await step(`a getter that closes the view mid-call is refused: ${kind}`, () => {
    const closing = (view, name, value) =>
      Object.defineProperty({}, name, { get: () => view.close() ?? value, enumerable: true });
    const calls = [
      (view) => view.copyFrom(other, closing(view, 'cast', true)),
      (view) => view.copyTo(other, closing(view, 'scale', 2)),
      (view) => view.copy(closing(view, 'bias', 2)),
      (view) => view.toTypedArray(closing(view, 'copy')),
      (view) => view.__dlpack__(closing(view, 'copy')),
      (view) => view.share(closing(view, 'copy')),
      (view) => view.view({ dtype: [['a', 'uint8']] }).fill(closing(view, 'a', 1)),
    ];
    // A typed array's own bytes are still there, so a write that has begun may finish.
    if (kind !== 'typed array') {
      calls.push((view) => view.view({ dtype: [['a', 'uint8']] }).set([0], closing(view, 'a', 1)));
    }
    for (const call of calls) {
      const view = make();
      for (let index = 0; index < 100; index++) view.get(index);
      refuses('ERR_CLOSED', () => call(view));
    }
  });
}

await step('the deleter runs at the last close, in every order of closing', () => {
  for (const order of orders([0, 1, 2, 3, 4])) {
    const view = owners.imported();
    const [tensor, token] = [c.take(toCapsule(view)), view.share()];
    const holders = [view, view.buffer.retain(), View.fromDLPack(view.sliced('::-2'))];
    holders.push({ close: () => c.release(tensor) }, { close: () => View.discardShared(token) });
    for (const at of order) {
      assert.equal(c.live(), 1);
      holders[at].close();
    }
    assert.equal(c.live(), 0);
  }
});

await step('the finalizer of a closed owner never frees a later one', async () => {
  let early = Array.from({ length: 100 }, () => View.zeros([8], 'uint8'));
  await collect();
  for (const view of early) view.close();
  early = null;
  const late = Array.from({ length: 100 }, () => View.zeros([8], 'uint8').fill(5));
  await collect();
  assert.equal(memoryStats().allocations, 100);
  for (const view of late) assert.equal(view.get(7), 5);
});
