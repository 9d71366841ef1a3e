import assert from 'node:assert/strict';
import { once } from 'node:events';
import { MemoryBuffer, memoryStats } from '@strided/buffer';
import { closeCapsule, toCapsule } from '@strided/dlpack';
import { StridedMemoryView as View } from '@strided/memoryview';
import { testAddon } from '../../support/c-addon.mjs';
import { collect, collectUntil, inWorker, step } from '../harness.mjs';

const c = testAddon();
const address = c.allocate(64, 1);

/** A capsule that is the only holder of `buffer`'s memory. */
function lastCapsule(buffer) {
  const capsule = toCapsule(buffer);
  buffer.close();
  return capsule;
}

const external = (release) => MemoryBuffer.fromHandle(address, 64, { release });

await step('release runs at once when the last holder is closed here', () => {
  let releases = 0;
  const count = () => releases++;
  external(count).close();
  closeCapsule(lastCapsule(external(count)));
  View.from(lastCapsule(external(count))).close();
  assert.equal(releases, 3);
});

await step('a deleter on another thread queues release, and does not wait for it', async () => {
  let releases = 0;
  const take = () => c.take(lastCapsule(external(() => releases++)));
  const joins = [1, 2, 3, 4].map(() => c.releaseOnThread(Array.from({ length: 2500 }, take)));
  for (const join of joins) join();
  assert.deepEqual([releases, memoryStats().allocations], [0, 0]);
  await collectUntil(() => releases >= 10_000);
  await collect();
  assert.equal(releases, 10_000);
});

await step('threads race to be the last holder, and each deleter runs once', () => {
  const before = c.deleted();
  const views = Array.from({ length: 5000 }, () => View.from(c.produce({ size: 8 }).capsule));
  const shares = [1, 2, 3].map(() => views.map((view) => c.take(toCapsule(view))));
  const joins = shares.map(c.releaseOnThread);
  for (const view of views) view.close();
  for (const join of joins) join();
  assert.equal(c.deleted() - before, 5000);
});

await step("a deleter on another thread lets go of a typed array's bytes", async () => {
  const held = () => process.memoryUsage().arrayBuffers;
  const tensor = c.take(toCapsule(new Uint8Array(2 ** 22)));
  await collect();
  const before = held();
  c.releaseOnThread([tensor])();
  assert.ok(before - held() >= 2 ** 22);
});

await step("a resource's deallocate runs once, here, with what it allocated", async () => {
  const calls = [];
  const memoryResource = {
    ...{ deviceId: -1, isHostAccessible: true, isDeviceAccessible: false },
    allocate: (size) => MemoryBuffer.fromHandle(address, size, { memoryResource }),
    deallocate: (ptr, size) => calls.push([ptr, size]),
  };
  c.releaseOnThread([c.take(lastCapsule(View.empty([4], 'int32', { memoryResource })))])();
  await collectUntil(() => calls.length > 0);
  assert.deepEqual(calls, [[address, 16]]);
});

await step('a deleter called while the addon is throwing loses neither', async () => {
  let releases = 0;
  const tensor = c.take(lastCapsule(external(() => releases++)));
  assert.throws(() => c.releaseWhileThrowing(tensor), /thrown by the addon/);
  await collectUntil(() => releases === 1);
});

await step('a deleter called inside the garbage collector runs no JavaScript there', async () => {
  const experimental = testAddon({ experimental: true });
  let releases = 0;
  // Enough garbage to start a collection, which inside another one aborts.
  const release = () => Array.from({ length: 20_000 }, () => ({ id: releases })) && releases++;
  for (let index = 0; index < 100; index++) {
    const nested = lastCapsule(View.from(lastCapsule(external(release))));
    for (const capsule of [lastCapsule(external(release)), nested, toCapsule(new Uint8Array(9))]) {
      experimental.releaseWhenCollected(experimental.take(capsule));
    }
    experimental.produce({ size: 8 });
  }
  await collectUntil(() => releases === 200 && experimental.live() === 0);
});

await step('a release that throws becomes a warning', async () => {
  process.removeAllListeners('warning');
  const warned = once(process, 'warning');
  external(() => assert.fail('no such block')).close();
  assert.match((await warned)[0].message, /releasing 64 bytes .* no such block/);
});

await step('a release may use the library, even in the middle of an import', () => {
  const sizes = [];
  const release = () => sizes.push(View.from(c.produce({ size: 24 }).capsule).copy().size);
  const view = View.from(lastCapsule(external(release)));
  const copy = View.from(view.__dlpack__({ copy: true }));
  view.close();
  assert.deepEqual([sizes, copy.shape, copy.get(63)], [[24], [64], 1]);
});

await step('deleters that run while their worker ends, or after, are harmless', async () => {
  for (const isRacing of [true, false, true]) {
    const { worker, message } = inWorker(({ MemoryBuffer, toCapsule, testAddon, post, data }) => {
      const c = testAddon();
      const take = (_, index) => {
        const buffer = MemoryBuffer.fromHandle(
          data,
          64,
          index % 2 ? { release() {} } : { owner: {} },
        );
        return c.take(toCapsule(buffer));
      };
      post(Array.from({ length: 5000 }, take));
      setInterval(() => {}, 1000);
    }, address);
    const tensors = await message;
    const ending = worker.terminate();
    if (!isRacing) await ending;
    c.releaseOnThread(tensors)();
    await ending;
  }
});
