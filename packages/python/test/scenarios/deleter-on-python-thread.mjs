// Python threads drop the last reference to every kind of memory, while JavaScript keeps working.
import assert from 'node:assert/strict';
import { MemoryBuffer, memoryStats } from '@strided/buffer';
import { StridedMemoryView } from '@strided/memoryview';
import { collect, python } from '../setup.mjs';

const py = python();
py.exec(`
  import queue, threading, numpy as np
  arrays, totals = queue.Queue(), []
  def drain():
      while (array := arrays.get()) is not None:
          totals.append(int(array.sum()))
          del array
  threads = [threading.Thread(target=drain) for _ in range(3)]
  for thread in threads:
      thread.start()
`);
const before = memoryStats();
const [np, arrays] = [py.eval('np'), py.eval('arrays')];
let releases = 0;

function foreign() {
  const backing = StridedMemoryView.empty([64], 'uint8');
  const release = () => {
    // Python is called from inside a deleter that Python may have called.
    releases += py.eval('1');
    backing.close();
  };
  const buffer = MemoryBuffer.fromHandle(backing.ptr, 64, { release });
  const view = StridedMemoryView.fromBuffer(buffer, { dtype: 'uint8', shape: [64] });
  buffer.close();
  return view;
}

function fromPython(source) {
  const object = py.eval(source);
  const view = StridedMemoryView.from(object);
  py.release(object);
  return view;
}

const makers = [
  () => StridedMemoryView.empty([64], 'int32'),
  () => StridedMemoryView.from(new Float32Array(64)),
  () => fromPython('np.empty(64)'),
  () => fromPython('bytearray(64)'),
  foreign,
];
const ROUNDS = 500;
for (let round = 0; round < ROUNDS; round++) {
  for (const make of makers) {
    const view = make();
    view.fill(1);
    const holder = py.eval('[]');
    const array = round % 2 ? np.from_dlpack(view) : np.asarray(view);
    holder.append(array);
    py.release(array);
    view.close();
    py.eval('arrays.put(holder.pop())', { holder });
  }
}
for (const _ of py.eval('threads')) arrays.put(null);
for (const thread of py.eval('threads')) await py.callAsync(thread.join);
await collect(py);

assert.deepEqual(py.toJs(py.eval('totals')), Array(ROUNDS * makers.length).fill(64));
assert.equal(releases, ROUNDS);
assert.deepEqual(memoryStats(), before);
