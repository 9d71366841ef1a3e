import assert from 'node:assert/strict';
import { markAsUntransferable } from 'node:worker_threads';
import { memoryStats } from '@strided/buffer';
import { toCapsule } from '@strided/dlpack';
import { StridedMemoryView as View } from '@strided/memoryview';
import { allAre, collect, MiB, major, refuses, step, throughByteStream } from '../harness.mjs';

const sevens = () => View.empty([MiB], 'uint8').fill(7);

await step('an escaped array is empty, and close frees at once', () => {
  const view = sevens();
  const escaped = view.borrow((array) => [array, array.subarray(1), Buffer.from(array.buffer)]);
  view.close();
  assert.equal(memoryStats().allocations, 0);
  for (const array of escaped) assert.deepEqual([array.length, array[0]], [0, undefined]);
});

await step('the loan ends when the callback throws, or returns a promise', () => {
  const view = sevens();
  const escaped = [];
  assert.throws(() => view.borrow((array) => assert.fail(`${escaped.push(array)} escaped`)));
  refuses('ERR_ARGUMENT', () => view.borrow((array) => Promise.resolve(escaped.push(array))));
  view.close();
  assert.deepEqual([memoryStats().allocations, escaped[0].length, escaped[1].length], [0, 0, 0]);
});

await step('closing inside the callback frees only when it returns', () => {
  const view = sevens();
  view.borrow((array) => {
    view.close();
    allAre(array, 7);
  });
  assert.equal(memoryStats().allocations, 0);
});

await step('a loan leaves other arrays of the same memory alone', () => {
  const view = sevens();
  const lasting = view.toTypedArray();
  view.borrow((outer) => {
    view.borrow((inner) => inner.fill(8));
    allAre(outer, 8);
  });
  allAre(lasting, 8);
  const own = new Uint8Array(4);
  assert.equal(View.from(own).borrow((array) => array).length, 4);
});

await step('what is made from a borrowed array holds the memory itself', async () => {
  const view = sevens();
  const made = view.borrow((array) => {
    const copying = View.empty([MiB], 'uint8').copyFromAsync(array);
    return [View.from(array), View.from(array.buffer), View.from(toCapsule(array)), copying];
  });
  view.close();
  await collect();
  for (const holder of made) allAre((await holder).toTypedArray({ copy: true }), 7);
});

const keepers = {
  marked(array) {
    markAsUntransferable(array.buffer);
    return array;
  },
  'put in a byte stream': (array) => throughByteStream(array).catch(() => array),
  'put in a transfer list'(array) {
    try {
      return structuredClone(array, { transfer: [array.buffer] });
    } catch {
      return array;
    }
  },
};
if (major >= 22) {
  keepers.transferred = (array) => {
    try {
      return new Uint8Array(array.buffer.transfer());
    } catch {
      return array;
    }
  };
}

for (const [how, keep] of Object.entries(keepers)) {
  await step(`a borrowed buffer that is ${how} is emptied or stays valid`, async () => {
    const view = sevens();
    const [pending] = view.borrow((array) => [keep(array)]);
    view.close();
    const kept = await pending;
    await collect();
    if (kept.length > 0) allAre(kept, 7);
    else assert.equal(memoryStats().allocations, 0);
  });
}
