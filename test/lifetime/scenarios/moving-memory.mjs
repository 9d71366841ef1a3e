// JavaScript's memory can be transferred, resized or, for WebAssembly, replaced.
import assert from 'node:assert/strict';
import { closeCapsule, toCapsule } from '@strided/dlpack';
import { StridedMemoryView as View } from '@strided/memoryview';
import { testAddon } from '../../support/c-addon.mjs';
import { allAre, collect, MiB, major, refuses, step, throughByteStream } from '../harness.mjs';

const c = testAddon();

function refusesEveryUse(code, view) {
  const other = new Uint8Array(view.size);
  refuses(code, () => view.ptr);
  refuses(code, () => view.get(0));
  refuses(code, () => view.set([0], 1));
  refuses(code, () => view.fill(1));
  refuses(code, () => view.toTypedArray());
  refuses(code, () => view.copy());
  refuses(code, () => view.copyFrom(other));
  refuses(code, () => view.copyTo(other));
  refuses(code, () => view.__dlpack__());
  refuses(code, () => view.share());
  return assert.rejects(view.copyAsync(), { code });
}

/** Node 20 copies a buffer that may not be transferred, and later versions throw. */
function tryToTransfer(array) {
  try {
    structuredClone(array.buffer, { transfer: [array.buffer] });
  } catch (error) {
    assert.equal(error.name, 'DataCloneError');
  }
}

const movers = { 'a transfer list': tryToTransfer, 'a byte stream': throughByteStream };
if (major >= 22) movers['transfer()'] = (array) => array.buffer.transfer(0);

for (const [how, move] of Object.entries(movers)) {
  await step(`a view refuses every use once ${how} has taken its buffer`, async () => {
    const array = new Uint8Array(MiB);
    const view = View.from(array);
    view.copyFrom(view.copy()).get(0);
    await move(array);
    await collect();
    await refusesEveryUse('ERR_CLOSED', view);
  });

  await step(`an array from toTypedArray stays safe when ${how} is tried on it`, async () => {
    const view = View.zeros([MiB], 'uint8').fill(6);
    const array = view.toTypedArray();
    const again = View.from(array);
    const moved = await (async () => move(array))().catch(() => undefined);
    allAre(view.toTypedArray(), 6);
    view.close();
    await collect();
    allAre(again.toTypedArray({ copy: true }), 6);
    again.close();
    await collect();
    for (const left of [array, moved]) if (left?.length) allAre(left, 6);
  });
}

await step('a getter that transfers the buffer mid-call is refused', () => {
  const array = new Uint8Array(MiB);
  const options = Object.defineProperty({}, 'cast', { get: () => tryToTransfer(array) });
  refuses('ERR_CLOSED', () => View.from(array).copyFrom(new Uint8Array(MiB), options));
});

await step('a buffer that has been exported can still be transferred', () => {
  const array = new Uint8Array(MiB);
  closeCapsule(toCapsule(array));
  tryToTransfer(array);
  assert.equal(array.length, 0);
});

await step('a view refuses every use while its buffer has shrunk', async () => {
  const buffer = new ArrayBuffer(MiB, { maxByteLength: 2 * MiB });
  const views = [new Uint8Array(buffer), new Uint8Array(buffer, 0, MiB), buffer].map((bytes) =>
    View.fromTypedArray(bytes, { dtype: 'uint8' }),
  );
  for (const view of views) view.fill(1).get(0);
  for (const size of [MiB - 1, 0]) {
    buffer.resize(size);
    for (const view of views) await refusesEveryUse('ERR_BOUNDS', view);
  }
  buffer.resize(2 * MiB);
  for (const view of views) assert.equal(view.fill(2).get(-1), 2);
});

await step('what leaves a resizable buffer is a copy, so it can still shrink', async () => {
  const buffer = new ArrayBuffer(4 * MiB, { maxByteLength: 4 * MiB });
  const view = View.from(new Uint8Array(buffer).fill(9));
  refuses('ERR_PROTOCOL', () => toCapsule(view, { copy: false }));
  // The legacy struct cannot say that the copy is read-only.
  refuses('ERR_PROTOCOL', () => view.__dlpack__());
  const fields = c.inspect(toCapsule(view));
  assert.deepEqual([fields.flags, fields.data === view.ptr], [3, false]);
  const [capsule, token, copying] = [toCapsule(view), view.share({ copy: true }), view.copyAsync()];
  const filling = view.copyFromAsync(Uint8Array.of(9));
  buffer.resize(0);
  await filling;
  const imported = View.from(capsule);
  refuses('ERR_READONLY', () => imported.fill(1));
  for (const copy of [imported, View.fromShared(token), await copying]) {
    allAre(copy.toTypedArray(), 9);
  }
});

await step('a view refuses every use once its WebAssembly memory has grown', async () => {
  const memory = new WebAssembly.Memory({ initial: 1 });
  for (const pages of [0, 1]) {
    const view = View.from(new Uint8Array(memory.buffer));
    closeCapsule(toCapsule(view.fill(1)));
    memory.grow(pages);
    await refusesEveryUse('ERR_CLOSED', view);
  }
});

await step('shared memory is exported in place, and may grow meanwhile', async () => {
  const memory = new WebAssembly.Memory({ initial: 1, maximum: 64, shared: true });
  const growable = new SharedArrayBuffer(64, { maxByteLength: MiB });
  const arrays = [memory.buffer, growable].map((buffer) => new Uint8Array(buffer));
  const views = arrays.map((array) => View.from(toCapsule(array, { copy: false })));
  memory.grow(63);
  growable.grow(MiB);
  await collect();
  for (const view of views) view.set([3], 5);
  assert.deepEqual([new Uint8Array(memory.buffer)[3], arrays[1][3]], [5, 5]);
});
