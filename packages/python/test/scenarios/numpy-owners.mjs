// NumPy and the built-in buffers cannot free memory from under a view, by any route.
import assert from 'node:assert/strict';
import { StridedMemoryView as View } from '@strided/memoryview';
import { python } from '../setup.mjs';

const py = python();
py.exec('import mmap, numpy as np');

for (const route of [
  View.from,
  View.fromArrayInterface,
  (array) => View.from(array.__dlpack__()),
]) {
  for (const part of ['whole', 'whole[1:]', 'whole.view(">f8").view("<f8")[::2]']) {
    py.exec('whole = np.ones(1 << 23)');
    const array = py.eval(part);
    const view = route(array);
    py.release(array);
    assert.throws(() => py.exec('whole.resize(1 << 24)'), /cannot resize/);
    py.exec('whole.shape = (2, -1); del whole');
    assert.equal(view.get(-1), 1);
    view.close();
  }
}

for (const [source, frees] of [
  ['bytearray(1 << 26)', 'clear'],
  ['mmap.mmap(-1, 1 << 26)', 'close'],
]) {
  const object = py.eval(source);
  const view = View.from(object);
  assert.throws(() => object[frees](), { pythonType: 'BufferError' });
  assert.equal(view.get(-1), 0);
  view.close();
  object[frees]();
}
