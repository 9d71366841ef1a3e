// A million mixed imports and exports end where they began, in flat memory.
import assert from 'node:assert/strict';
import { memoryStats } from '@strided/buffer';
import { StridedMemoryView } from '@strided/memoryview';
import { collect, megabytes, python } from '../setup.mjs';

const py = python();
py.exec('import sys, numpy as np');
const [fromDLPack, asarray, dropCapsule] = py.eval(
  'np.from_dlpack, np.asarray, lambda v: [v.__dlpack__()].clear()',
);
const sources = py.eval('np.ones((4, 4)), np.ones(4, ">f4"), bytearray(16), np.array([None])');
const [plain, swapped, bytes, refused] = sources;
const references = () => py.toJs(py.eval('list(map(sys.getrefcount, sources))', { sources }));
const typed = new Float32Array(16);

/** A hundred exchanges. */
function mix() {
  for (let i = 0; i < 80; i++) StridedMemoryView.from(plain).close();
  for (const source of [plain, swapped, bytes]) {
    const view = StridedMemoryView.from(source);
    py.release(asarray(view));
    view.close();
  }
  for (let i = 0; i < 3; i++) {
    const native = StridedMemoryView.empty([16], 'int32');
    const array = fromDLPack(native);
    dropCapsule(native);
    native.close();
    StridedMemoryView.from(array).close();
    // Left to the collector.
    fromDLPack(typed);
  }
  plain.__dlpack__();
  assert.throws(() => StridedMemoryView.from(refused));
}

async function measureAfter(rounds) {
  for (let round = 1; round <= rounds; round++) {
    mix();
    if (round % 100 === 0) await new Promise(setImmediate);
  }
  await collect(py);
  const blocks = py.eval('sys.getallocatedblocks()');
  return { stats: memoryStats(), references: references(), size: megabytes(), blocks };
}

const start = await measureAfter(0);
const warm = await measureAfter(3500);
const end = await measureAfter(6500);
assert.deepEqual([end.stats, end.references], [start.stats, start.references]);
assert.ok(end.blocks - warm.blocks < 1000, `Python grew by ${end.blocks - warm.blocks} objects`);
assert.ok(end.size - warm.size < 25, `it grew from ${warm.size} to ${end.size} MB`);
