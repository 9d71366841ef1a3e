// PyTorch ignores the read-only flag, and aborts on a negative stride. It gets neither.
import assert from 'node:assert/strict';
import { StridedMemoryView as View } from '@strided/memoryview';
import { python } from '../setup.mjs';

const py = python();
const torch = py.import('torch');
const [always, never] = [true, false].map((copy) => py.kwargs({ copy }));
const counting = () => View.fromArray([1, 2, 3], 'int32');

for (const take of [torch.from_dlpack, torch.as_tensor]) {
  const bytes = py.eval('bytes([1, 2])');
  const broadcast = counting().broadcastTo([2, 3]);
  for (const view of [View.from(bytes), broadcast]) {
    const before = view.toArray();
    assert.equal(take(view).add_(1).flatten()[0].item(), 2);
    assert.deepEqual(view.toArray(), before);
  }
  assert.equal(BigInt(torch.from_dlpack(broadcast, never).data_ptr()), broadcast.ptr);

  const writable = counting();
  take(writable).add_(1);
  assert.deepEqual(writable.toArray(), [2, 3, 4]);

  // A write to a copy of these would be lost.
  const packed = View.zeros(
    [2],
    [
      ['flag', 'int8'],
      ['n', 'int32'],
    ],
  ).field('n');
  const resizable = new Int32Array(new ArrayBuffer(8, { maxByteLength: 16 }));
  for (const view of [packed, resizable]) {
    assert.throws(() => take(view), /set `copy` to true/);
    assert.deepEqual(py.toJs(torch.from_dlpack(view, always).add_(1)), [1, 1]);
  }
  assert.throws(() => take(counting().sliced('::-1')), /negative strides.*copy=True/);
}

assert.throws(() => torch.from_dlpack(counting().sliced('::-1'), never), /negative strides/);
assert.deepEqual(py.toJs(torch.from_dlpack(counting().sliced('::-1'), always)), [3, 2, 1]);
