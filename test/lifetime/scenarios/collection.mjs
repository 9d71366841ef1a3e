import assert from 'node:assert/strict';
import { MemoryBuffer, memoryStats } from '@strided/buffer';
import { backend, CopyJob } from '@strided/buffer/internal/backend';
import { closeCapsule, toCapsule } from '@strided/dlpack';
import { StridedMemoryView as View } from '@strided/memoryview';
import { testAddon } from '../../support/c-addon.mjs';
import { allAre, collect, collectUntil, MiB, orders, refuses, step, turn } from '../harness.mjs';

const c = testAddon();
const size = MiB / 8;

function ownedByArray() {
  const owner = new Uint8Array(size).fill(1);
  return MemoryBuffer.fromHandle(View.from(owner).ptr, size, { owner });
}

function releasedByCallback() {
  const address = c.allocate(size, 1);
  return MemoryBuffer.fromHandle(address, size, { release: () => c.deallocate(address) });
}

const sources = {
  'an addon': () => c.produce({ size }).capsule,
  'an owner': ownedByArray,
  'a release': releasedByCallback,
  'a typed array': () => new Uint8Array(size).fill(1),
};

/** Every kind of holder that the collector ends, and the address that they hold. */
function holdersOf(source) {
  const view = View.from(source);
  const reimported = View.from(toCapsule(view));
  const holders = [view.sliced('::-1'), view.buffer.retain(), reimported];
  return { address: view.ptr, holders: [...holders, view.toTypedArray(), toCapsule(view)] };
}

for (const [kind, make] of Object.entries(sources)) {
  await step(
    `memory of ${kind} lasts until its last holder is collected, in every order`,
    async () => {
      const runs = orders([0, 1, 2, 3, 4]).map((order) => ({ order, ...holdersOf(make()) }));
      for (let round = 0; round < 5; round++) {
        await collect();
        for (const { order, holders, address } of runs) {
          allAre(c.read(address, new Uint8Array(size)), 1);
          holders[order[round]] = null;
        }
      }
      await collectUntil(() => c.live() === 0);
    },
  );
}

function cycle(use) {
  const owner = { bytes: new Uint8Array(size).fill(1) };
  const buffer = MemoryBuffer.fromHandle(View.from(owner.bytes).ptr, size, { owner });
  owner.view = View.fromBuffer(buffer, { dtype: 'uint8' });
  buffer.close();
  return { result: use(owner.view), watched: new WeakRef(owner) };
}

await step('an owner that refers to its own view is collected', async () => {
  const { watched } = cycle((view) => {
    for (let index = 0; index < 100; index++) view.get(index);
    view.copy().close();
  });
  await collect();
  assert.equal(watched.deref(), undefined);
});

await step('such an owner lives while a capsule holds its memory', async () => {
  const { watched, result: capsule } = cycle(toCapsule);
  await collect();
  const view = View.from(capsule);
  allAre(view.toTypedArray({ copy: true }), 1);
  view.close();
  watched.deref().view.close();
  await collect();
  assert.equal(watched.deref(), undefined);
});

await step(
  'memory whose owner was collected in the middle of a call is never touched',
  async () => {
    // Optimised code can drop the last reference to an owner on its way into the back end.
    const block = View.zeros([8], 'uint8');
    const { allocations, exchange, run } = backend();
    const external = { address: block.ptr, size: 8, readonly: false, location: 'unknown' };
    const reference = allocations.adopt({ ...external, keepAlive: {} });
    const { layout, dtype } = block;
    const operand = { storage: { reference, array: null, base: 0 }, layout, dtype };
    await collect();
    refuses('ERR_CLOSED', () => run(new CopyJob(operand, operand)));
    refuses('ERR_CLOSED', () => exchange.exportCapsule(operand, false, { versioned: true }));
    allocations.release(reference);
    block.close();
  },
);

await step('a closed view lets go of its owner and its source', async () => {
  const open = () => {
    const [buffer, array] = [ownedByArray(), new Uint8Array(8)];
    const watched = [buffer.owner, array].map((object) => new WeakRef(object));
    const view = View.from(array);
    closeCapsule(toCapsule(view));
    return { watched, closed: [buffer, view] };
  };
  const { watched, closed } = open();
  for (const holder of closed) holder.close();
  await collect();
  assert.ok(closed.every((holder) => holder.closed));
  assert.ok(watched.every((reference) => reference.deref() === undefined));
});

await step('thousands of owners dropped in one job are all collected', async () => {
  const kept = [];
  for (let index = 0; index < 10_000; index++) {
    const view = View.zeros([1], 'int32').fill(index);
    if (index % 3 === 0) view.close();
    else if (index % 100 === 1) kept.push([index, view]);
  }
  await turn();
  await collectUntil(() => memoryStats().allocations === kept.length);
  for (const [index, view] of kept) assert.equal(view.get(0), index);
});
