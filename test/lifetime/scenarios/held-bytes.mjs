// What holds JavaScript's memory keeps the bytes themselves, whatever happens to the ArrayBuffer.
import assert from 'node:assert/strict';
import { toCapsule } from '@strided/dlpack';
import { StridedMemoryView as View } from '@strided/memoryview';
import { testAddon } from '../../support/c-addon.mjs';
import {
  allAre,
  collect,
  inWorker,
  MiB,
  major,
  refuses,
  step,
  throughByteStream,
} from '../harness.mjs';

const movers = {
  'a byte stream': throughByteStream,
  'a transfer list': ({ buffer }) => structuredClone(buffer, { transfer: [buffer] }),
  ...(major >= 22 && {
    'transfer()': ({ buffer }) => buffer.transfer(),
    'transfer(0)': ({ buffer }) => buffer.transfer(0),
    'a transfer to a new length': ({ buffer }) => buffer.transfer(64 * MiB),
    'a transfer to a fixed length': ({ buffer }) => buffer.transferToFixedLength(1),
    'two transfers': ({ buffer }) => buffer.transfer().transfer(8),
  }),
};

const contentsOf = (view) => view.toTypedArray({ copy: true });

for (const [how, move] of Object.entries(movers)) {
  await step(`an export outlives ${how}`, async () => {
    for (const size of [MiB, MiB + 1, 8]) {
      const array = new Uint8Array(size).fill(7);
      const view = View.from(toCapsule(array, { copy: false }));
      await move(array);
      assert.equal(array.length, 0);
      await collect();
      allAre(contentsOf(view), 7);
    }
  });

  await step(`so does an export of another addon's buffer, if ${how} takes that`, async () => {
    const array = testAddon().externalBuffer(MiB).fill(7);
    const view = View.from(toCapsule(array, { copy: false }));
    await (async () => move(array))().catch(({ name }) => assert.equal(name, 'DataCloneError'));
    await collect();
    allAre(contentsOf(view), 7);
  });
}

await step('an async copy ends in the buffer that its destination was moved to', async () => {
  const [src, dst] = [new Uint8Array(16 * MiB).fill(8), new Uint8Array(16 * MiB)];
  const copying = View.from(src).sliced('::-1').copyToAsync(dst);
  const [, moved] = [src, dst].map(movers['a transfer list']);
  await copying;
  allAre(new Uint8Array(moved), 8);
});

await step('WebAssembly memory is exported in place, and stays so as it grows', async () => {
  const memory = new WebAssembly.Memory({ initial: 4 });
  const view = View.from(toCapsule(new Uint8Array(memory.buffer, 64, 1000)));
  memory.grow(1000);
  await collect();
  view.fill(5);
  allAre(new Uint8Array(memory.buffer, 64, 1000), 5);
});

await step("a worker's memory of any kind outlives the worker", async () => {
  const { message, exit } = inWorker(({ View, toCapsule, testAddon, post }) => {
    const arrays = [
      new Uint8Array(2 ** 20),
      Buffer.allocUnsafe(100),
      new Uint8Array(new SharedArrayBuffer(2 ** 20)),
      new Uint8Array(new WebAssembly.Memory({ initial: 16 }).buffer),
      testAddon().externalBuffer(2 ** 20 + 1),
    ];
    const views = arrays.map((array) => View.from(toCapsule(array.fill(3))));
    const isAlias = views.map((view, at) => view.ptr === View.from(arrays[at]).ptr);
    post({ tokens: views.map((view) => view.share()), isAlias });
  });
  const { tokens, isAlias } = await message;
  await exit;
  await collect();
  const views = tokens.map((token) => View.fromShared(token));
  // Node has another addon free its buffers with the worker, so a read-only copy stands in for one.
  assert.deepEqual(isAlias, [true, true, true, true, false]);
  assert.equal(views[4].readonly, true);
  for (const view of views) allAre(contentsOf(view), 3);
});

await step('a moved toTypedArray() result outlives its worker, and is then freed', async () => {
  const { message, exit } = inWorker(async ({ View, post }) => {
    const array = View.empty([2 ** 20], 'uint8').toTypedArray();
    const start = (controller) => controller.enqueue(array.fill(4));
    const { value } = await new ReadableStream({ type: 'bytes', start }).getReader().read();
    post(value, [value.buffer]);
  });
  await exit;
  await collect();
  allAre(await message, 4);
});

await step("a worker's write to a shared typed array shows, or the token is refused", async () => {
  const [plain, copied] = [new Int32Array(2), new Int32Array(2)];
  const wasm = new Int32Array(new WebAssembly.Memory({ initial: 1 }).buffer, 8, 2);
  const resizable = new Int32Array(new ArrayBuffer(8, { maxByteLength: 16 }));
  for (const array of [plain, wasm, resizable])
    assert.throws(() => View.from(array).share(), { code: 'ERR_ARGUMENT', message: /copy: true/ });
  refuses('ERR_PROTOCOL', () => View.from(resizable).share({ copy: false }));
  const tokens = [
    View.from(plain).sliced('1:').share({ copy: false }),
    View.from(wasm).share({ copy: false }),
    View.from(copied).share({ copy: true }),
  ];
  const fill = ({ View, data }) => data.map((token) => View.fromShared(token).fill(9));
  await inWorker(fill, tokens).exit;
  assert.deepEqual([...plain, ...wasm, ...copied], [0, 9, 9, 9, 0, 0]);
});
