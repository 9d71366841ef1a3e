// Pins the table of holes in docs/ownership.md, without touching freed memory.
import assert from 'node:assert/strict';
import { memoryStats } from '@strided/buffer';
import { closeCapsule, toCapsule } from '@strided/dlpack';
import { StridedMemoryView as View } from '@strided/memoryview';
import { testAddon } from '../../support/c-addon.mjs';
import { inWorker, MiB, major, step, throughByteStream } from '../harness.mjs';

const movers = [throughByteStream];
if (major >= 22) movers.push(async (array) => array.buffer.transfer());

async function movesOnceExported(array, move) {
  closeCapsule(toCapsule(array, { copy: false }));
  await move(array).catch(() => {});
  return array.length === 0;
}

await step('byte streams and transfer() move an exported buffer only before Node 24', async () => {
  for (const move of movers) {
    assert.equal(await movesOnceExported(new Uint8Array(MiB), move), major < 24);
  }
});

await step("they move another addon's buffer on every version", async () => {
  for (const move of movers)
    assert.ok(await movesOnceExported(testAddon().externalBuffer(99), move));
});

await step("a re-import of a worker's own typed array is shared as an alias", async () => {
  const { message, exit } = inWorker(({ View, toCapsule, post }) => {
    const array = new Uint8Array(99);
    post([View.from(toCapsule(array)).share(), View.from(array).ptr]);
  });
  const [token, address] = await message;
  await exit;
  assert.equal(View.fromShared(token).ptr, address);
});

await step('a moved alias that was sent to another thread ends with its worker', async () => {
  const { message, exit } = inWorker(async ({ View, post }) => {
    const start = (controller) => controller.enqueue(View.empty([99], 'uint8').toTypedArray());
    const { value } = await new ReadableStream({ type: 'bytes', start }).getReader().read();
    post(value, [value.buffer]);
  });
  const moved = await message;
  await exit;
  assert.deepEqual([moved.length, memoryStats().allocations], [99, 0]);
});
