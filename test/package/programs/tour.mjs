// Uses the part of an installed `strided` that its argument names, on any runtime.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import process from 'node:process';
import { isMainThread, Worker, workerData } from 'node:worker_threads';
import {
  appendNpy,
  Device,
  importDLPack,
  loadNpyAsync,
  memoryStats,
  openNpz,
  openSafetensors,
  SharedMemoryResource,
  StridedError,
  StridedMemoryView,
  saveNpy,
  saveNpyAsync,
  saveNpz,
  saveSafetensors,
  startPython,
  toCapsule,
} from 'strided';

const matrix = () =>
  StridedMemoryView.fromTypedArray(Int32Array.of(1, 2, 3, 4, 5, 6), { shape: [2, 3] });
const TRANSPOSED = [1, 4, 2, 5, 3, 6];

function expectTransposed(owner) {
  assert.deepEqual(owner.toArray().flat(), TRANSPOSED);
  owner.close();
}

const parts = {
  views() {
    expectTransposed(matrix().permuted([1, 0]));
    assert.throws(() => matrix().get(2, 0), StridedError);
  },
  copies() {
    const image = StridedMemoryView.zeros([512, 1024, 3], 'uint8');
    image.sliced('..., 1').fill(255);
    const planes = image.permuted([2, 0, 1]).copy({ dtype: 'float32', scale: 0.5 });
    assert.deepEqual([planes.get(0, 511, 1023), planes.get(1, 511, 1023)], [0, 127.5]);
    assert.throws(() => planes.copyFrom(matrix()), StridedError);
  },
  async 'async copies'() {
    expectTransposed(await matrix().permuted([1, 0]).copyAsync());
  },
  ownership() {
    const view = StridedMemoryView.zeros([1 << 20], 'uint8');
    const { bytes } = memoryStats();
    const stale = view.borrow((array) => array.fill(3));
    assert.deepEqual([stale.length, view.get(-1)], [0, 3]);
    view.close();
    assert.ok(memoryStats().bytes <= bytes - (1 << 20));
    assert.throws(() => view.get(0), { code: 'ERR_CLOSED' });
  },
  dlpack() {
    const data = Float32Array.of(1, 2, 3);
    const view = StridedMemoryView.from(toCapsule(data));
    // Bun has no means to hold an ArrayBuffer's bytes, so it gets a read-only copy.
    if ('Bun' in globalThis) assert.deepEqual([view.readonly, view.get(1)], [true, 2]);
    else assert.equal(view.fill(7).get(1), data[1]);
    importDLPack(view).buffer.close();
    expectTransposed(StridedMemoryView.fromDLPack(matrix().permuted([1, 0])));
  },
  async workers() {
    const view = StridedMemoryView.zeros([2], 'int32');
    await once(new Worker(new URL(import.meta.url), { workerData: view.share() }), 'exit');
    assert.deepEqual(view.toArray(), [7, 7]);
  },
  async batches() {
    expectTransposed(StridedMemoryView.stack([...matrix()], { axis: 1 }));
    expectTransposed(await matrix().flattened().takeAsync([0, 3, 1, 4, 2, 5]));
  },
  async files() {
    const a = matrix().permuted([1, 0]);
    await saveNpyAsync('tour.npy', a);
    expectTransposed(await loadNpyAsync('tour.npy'));
    saveNpz('tour.npz', { a }, { compress: true });
    expectTransposed(openNpz('tour.npz').get('a'));
    saveSafetensors('tour.safetensors', { a });
    writeFileSync('tour.json', JSON.stringify({ weight_map: { a: 'tour.safetensors' } }));
    expectTransposed(openSafetensors('tour.json', { mmap: true }).get('a'));
    saveNpy('tour.npy', a.sliced(':1'));
    appendNpy('tour.npy', a.sliced('1:'));
    // The first answer has the request sent again, by a library that is loaded late.
    const answers = [new Response('', { status: 503 }), new Response(readFileSync('tour.npy'))];
    const fetch = async () => answers.shift();
    expectTransposed(await loadNpyAsync(new URL('http://localhost/tour.npy'), { fetch }));
  },
  'shared memory'() {
    const view = matrix().copy({ memoryResource: new SharedMemoryResource() });
    expectTransposed(StridedMemoryView.fromIpcDescriptor(view.permuted([1, 0]).ipcDescriptor()));
    view.close();
  },
  async python() {
    const py = startPython();
    const np = py.import('numpy');
    expectTransposed(StridedMemoryView.from(np.from_dlpack(matrix()).T));
    assert.equal(await py.callAsync(np.sum, [matrix()]), 21);
    assert.throws(() => py.eval('1 / 0'), { code: 'ERR_PYTHON' });
    const call = py.eval('lambda f: f(1)');
    assert.equal(await py.callAsync(call, [async (x) => x + call((y) => y)]), 2);
  },
  async cuda() {
    const device = new Device(0);
    const stream = device.createStream();
    const onDevice = matrix().copy({ memoryResource: device.memoryResource, stream });
    const transposed = onDevice.permuted([1, 0]).copy();
    await stream.done();
    assert.deepEqual([...transposed.toTypedArray()], TRANSPOSED);
  },
};

if (isMainThread) {
  await parts[process.argv[2]]();
  console.log('ok');
} else {
  StridedMemoryView.fromShared(workerData).fill(7).close();
}
