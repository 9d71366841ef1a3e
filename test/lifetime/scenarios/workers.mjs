import assert from 'node:assert/strict';
import { MemoryBuffer, memoryStats } from '@strided/buffer';
import { StridedMemoryView as View } from '@strided/memoryview';
import { testAddon } from '../../support/c-addon.mjs';
import { allAre, collectUntil, inWorker, refuses, step } from '../harness.mjs';

const c = testAddon();

await step('a worker writes to the very memory that was shared', async () => {
  const view = View.zeros([2, 3], 'int32');
  const token = view.sliced(':', '::-2').share();
  const { message, exit } = inWorker(({ View, post, data }) => {
    post(View.fromShared(data).copyFrom(Int32Array.of(1, 2)).ptr);
  }, token);
  assert.equal(await message, view.ptr + 8n);
  await exit;
  assert.deepEqual(view.toArray().flat(), [2, 0, 1, 2, 0, 1]);
  refuses('ERR_CLOSED', () => View.fromShared(token));
  View.discardShared(token);
  view.close();
  assert.equal(memoryStats().allocations, 0);
});

await step('of workers that race for each token, exactly one wins', async () => {
  const tokens = Array.from({ length: 500 }, () => {
    const view = View.from(c.produce({ size: 8 }).capsule);
    const token = view.share();
    view.close();
    return token;
  });
  const racer = ({ View, post, data: { tokens, gate } }) => {
    Atomics.add(gate, 0, 1);
    while (Atomics.load(gate, 0) < 2) Atomics.wait(gate, 0, 1, 1);
    let wins = 0;
    for (const token of tokens) {
      try {
        wins += View.fromShared(token).get(0);
      } catch (error) {
        if (error.code !== 'ERR_CLOSED') throw error;
      }
    }
    post(wins);
  };
  const gate = new Int32Array(new SharedArrayBuffer(4));
  const racers = [1, 2].map(() => inWorker(racer, { tokens, gate }));
  const [first, second] = await Promise.all(racers.map(({ message }) => message));
  await Promise.all(racers.map(({ exit }) => exit));
  assert.deepEqual([first + second, c.live()], [500, 0]);
});

await step('release comes home to the thread that supplied it', async () => {
  let releases = 0;
  const address = c.allocate(8, 1);
  const buffer = MemoryBuffer.fromHandle(address, 8, { release: () => releases++ });
  const view = View.from(buffer);
  const token = view.share();
  for (const holder of [buffer, view]) holder.close();
  assert.equal(releases, 0);
  await inWorker(({ View, data }) => View.discardShared(data), token).exit;
  await collectUntil(() => releases === 1);
});

await step('a read-only view stays read-only, down to its buffer', () => {
  const view = View.from(c.produce({ size: 8, flags: 1 }).capsule);
  const shared = View.fromShared(structuredClone(view.share()));
  for (let index = 0; index < 20; index++) shared.get(0);
  refuses('ERR_READONLY', () => shared.set([0], 2));
  refuses('ERR_READONLY', () => shared.buffer.fill(2));
  refuses('ERR_READONLY', () => View.from(shared.buffer).set([0], 2));
});

await step('a worker that ends lets go of all that it held', async () => {
  const hoard = async ({ View, toCapsule, testAddon, post, data }) => {
    const produce = () => testAddon().produce({ size: 8 }).capsule;
    const made = () => View.from(produce());
    globalThis.kept = [produce(), made(), toCapsule(made()), made().toTypedArray()];
    globalThis.kept.push(View.zeros([8], 'uint8'), toCapsule(new Uint8Array(8)));
    post();
    if (data === 'exit') process.exit();
    if (data === 'throw') throw new Error('on purpose');
    if (data === 'terminate')
      made().borrow(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0));
  };
  for (const ending of ['return', 'exit', 'throw', 'terminate']) {
    const { worker, message, exit } = inWorker(hoard, ending);
    const ended = new Promise((resolve) => worker.on('exit', resolve));
    exit.catch((error) => assert.match(error.message, /on purpose/));
    await message;
    if (ending === 'terminate') worker.terminate();
    await ended;
    assert.deepEqual([ending, memoryStats().allocations, c.live()], [ending, 0, 0]);
  }
});

await step('a worker that ends lets go of the aliases that it had dropped', async () => {
  for (let round = 0; round < 3; round++) {
    await inWorker(({ View }) => {
      for (let index = 0; index < 2000; index++) {
        View.empty([2 ** 18], 'uint8').toTypedArray();
        View.empty([8], 'uint8').borrow(() => {});
      }
      process.exit();
    }).exit;
    assert.equal(memoryStats().allocations, 0);
  }
});

await step('a worker can be terminated in the middle of its copies', async () => {
  const copier = ({ View, post, data: { token, isAsync } }) => {
    const shared = View.fromShared(token);
    const own = View.fromTypedArray(new Uint8Array(shared.size).fill(3), { shape: shared.shape });
    const copy = () => shared[isAsync ? 'copyFromAsync' : 'copyFrom'](own.permuted([1, 0]));
    copy();
    for (let index = 0; isAsync && index < 4; index++) own.copyAsync().then(copy);
    post();
    while (!isAsync) copy();
    setInterval(copy, 1000);
  };
  for (const isAsync of [true, false, true]) {
    const view = View.zeros([4096, 4096], 'uint8');
    const { worker, message } = inWorker(copier, { token: view.share(), isAsync });
    await message;
    await worker.terminate();
    view.borrow((array) => allAre(array, 3));
    view.close();
    assert.equal(memoryStats().allocations, 0);
  }
});
