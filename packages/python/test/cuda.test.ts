import { ManagedMemoryResource } from '@strided/cuda';
import { closeCapsule } from '@strided/dlpack';
import { StridedMemoryView } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { device, lastDevice, outside, pinned, settled } from '../../../test/cuda/harness.js';
import { expectError } from '../../../test/support/errors.js';
import { python } from './setup.mjs';

const py = python();
py.exec(`
  import numpy as np
  from producers import *
  UINT32 = (1, 32, 1)

  def shown(ptr, stream, shape=(2,)):
      entries = dict(shape=shape, typestr='<u4', data=(ptr, False), version=3, stream=stream)
      return Shown(__cuda_array_interface__=entries)
`);
const managed = new ManagedMemoryResource();

/** Views what the expression makes. Its proxy is gone by the time the view is used. */
function imported(source, variables, options?) {
  using object = py.eval(source, variables);
  return StridedMemoryView.from(object, options);
}

describe('importing by DLPack', () => {
  const producerOf = (ptr) =>
    py.eval('Producer([2], data=ptr, dtype=UINT32, device=(2, 0))', { ptr });

  test("the producer is sent the consumer's stream, on which the view then works", () => {
    const [ptr, stream] = [outside.zeros(2), outside.stream()];
    const producer = producerOf(ptr);
    outside.writeLate(ptr, 2, 7, stream);
    using view = StridedMemoryView.from(producer, { stream });
    expect(BigInt(py.toJs(producer.calls).at(-1).stream)).toBe(stream);
    expect([view.deviceId, view.ptr, view.stream, view.toArray()]).toEqual([
      0,
      ptr,
      stream,
      [7, 7],
    ]);
  });

  test.each([
    [undefined, null],
    [0, 1],
    [-1, -1],
  ])('stream %s reaches the producer as %s', (stream, sent) => {
    const producer = producerOf(outside.zeros(2));
    StridedMemoryView.from(producer, { stream }).close();
    expect(py.toJs(producer.calls).at(-1).stream).toBe(sent);
  });
});

describe("a library's faults are kept clear of:", () => {
  // Neither library can run on the simulated driver, so these have only its name and its faults.
  py.exec(`
    Jax = type('Array', (Producer,), {'__module__': 'jaxlib._jax'})

    class CuPy(Producer):
        __module__ = 'cupy'

        def __init__(self, ptr, stride):
            super().__init__([2], [stride // 4], data=ptr, dtype=UINT32, device=(2, 0))
            self.shape, self.strides, self.itemsize = (2,), (stride,), 4
            self.__cuda_array_interface__ = dict(shown(ptr, 1).__cuda_array_interface__, strides=self.strides)
  `);

  test.each([
    (array) => StridedMemoryView.from(array, { stream: -1 }).close(),
    (array) => closeCapsule(array.__dlpack__({ stream: -1, maxVersion: [1, 0] })),
  ])('JAX, which takes -1 for a handle, is sent the legacy stream by %s', (use) => {
    const array = py.eval('Jax([2], data=ptr, dtype=UINT32, device=(2, 0))', {
      ptr: outside.zeros(2),
    });
    use(array);
    expect(py.toJs(array.calls).at(-1).stream).toBe(1);
  });

  test('a CuPy array whose stride DLPack would cut is read by its interface', () => {
    using bytes = settled([1, 0x0200, 0]);
    const [packed, whole] = [5, 4].map((stride) =>
      py.eval('CuPy(ptr, stride)', { ptr: bytes.ptr, stride }),
    );
    using view = StridedMemoryView.from(packed);
    expect([view.layout.stridesInBytes, view.toArray()]).toEqual([[5], [1, 2]]);
    expectError(() => StridedMemoryView.fromDLPack(packed), 'ERR_PYTHON', 'a stride of 5 bytes');
    expectError(() => packed.__dlpack__(), 'ERR_PYTHON', 'a stride of 5 bytes');
    StridedMemoryView.from(whole).close();
    expect([packed, whole].map((array) => array.structs.length)).toEqual([0, 1]);
  });
});

describe.each([
  ['the exchange table', 'with_table(stream=stream)([2], data=ptr, dtype=UINT32, device=(2, 0))'],
  ['the CUDA interface', 'shown(ptr, stream)'],
])('importing by %s', (_name, source) => {
  test.each([false, true])("waits for the producer's stream (own stream: %s)", (hasOwn) => {
    const [ptr, stream] = [outside.zeros(2), outside.stream()];
    outside.writeLate(ptr, 2, 7, stream);
    using view = imported(source, { ptr, stream }, { stream: hasOwn ? outside.stream() : null });
    expect([view.ptr, view.toArray()]).toEqual([ptr, [7, 7]]);
  });

  test("makes the producer's stream wait for the consumer's work", () => {
    const [ptr, stream, own] = [outside.zeros(2), outside.stream(), outside.stream()];
    using view = imported(source, { ptr, stream }, { stream: own });
    outside.stall(own);
    view.fill(9);
    expect(outside.read(ptr, 2, stream)).toEqual([9, 9]);
  });
});

describe('importing by the CUDA interface', () => {
  test('asks the driver for the device', () => {
    using view = imported('shown(ptr, None)', { ptr: outside.zeros(2, lastDevice) });
    expect([view.deviceId, view.isHostAccessible]).toEqual([lastDevice.id, false]);
  });

  test('waits for the legacy stream if none is named, as by Numba', () => {
    const ptr = outside.zeros(2);
    outside.writeLate(ptr, 2, 7, 1n);
    using view = imported('shown(ptr, None)', { ptr }, { stream: outside.stream() });
    expect(view.toArray()).toEqual([7, 7]);
  });

  test('takes an empty array with pointer 0, and refuses stream 0', () => {
    using view = imported('shown(0, 1, shape=(0,))', {});
    expect(view.size).toBe(0);
    expectError(() => imported('shown(ptr, 0)', { ptr: outside.zeros(2) }), 'ERR_PROTOCOL');
  });
});

describe('exporting', () => {
  /** A view with a write pending on a stream of its own. */
  function pending(memoryResource) {
    const stream = outside.stream();
    const view = settled([0, 0], { memoryResource, stream });
    outside.stall(stream);
    view.fill(5);
    return view;
  }

  test.each([true, false])("__dlpack__ makes the consumer's stream wait (named: %s)", (isNamed) => {
    using view = pending(device.memoryResource);
    const stream = isNamed ? outside.stream() : null;
    using _capsule = py.eval('view.__dlpack__(stream=stream)', { view, stream });
    expect(outside.read(view.ptr, 2, stream ?? 1)).toEqual([5, 5]);
  });

  test('__cuda_array_interface__ names a stream that is enough to wait for', () => {
    using view = pending(device.memoryResource);
    using lent = py.eval('view', { view });
    const { data, stream, shape } = py.toJs(py.eval('lent.__cuda_array_interface__', { lent }));
    expect([BigInt(data[0]), shape]).toEqual([view.ptr, [2]]);
    expect(outside.read(view.ptr, 2, stream)).toEqual([5, 5]);
  });

  test.each([
    ['pinned', pinned, 3],
    ['managed', managed, 13],
  ])('NumPy reads %s memory only after pending work', (_name, memoryResource, type) => {
    using view = pending(memoryResource);
    expect(py.eval('str(np.asarray(view))', { view })).toBe('[5 5]');
    using back = imported('np.from_dlpack(view)[:]', { view });
    expect([back.ptr, back.__dlpack_device__()]).toEqual([view.ptr, [type, 0]]);
  });

  test.each([
    ['pinned', pinned],
    ['managed', managed],
  ])(
    "%s memory is given as a device's to a consumer that asks for that",
    (_name, memoryResource) => {
      using view = pending(memoryResource);
      const stream = outside.stream();
      using back = imported('view.__dlpack__(stream=stream, dl_device=(2, 0), copy=False)', {
        view,
        stream,
      });
      expect([back.ptr, back.__dlpack_device__()]).toEqual([view.ptr, [2, 0]]);
      expect(outside.read(view.ptr, 2, stream)).toEqual([5, 5]);
      expectError(() => view.__dlpack__({ dlDevice: [2, 9] }), 'ERR_DEVICE', 'no CUDA device 9');
    },
  );

  test('NumPy gets device memory only as a copy that it asks for', () => {
    using view = pending(device.memoryResource);
    expectError(() => py.eval('np.asarray(view)', { view }), 'ERR_PYTHON', /device='cpu'/);
    expect(py.eval('str(np.from_dlpack(view, device="cpu"))', { view })).toBe('[5 5]');
    expectError(() => py.eval('view.__dlpack__(stream=0)', { view }), 'ERR_PYTHON', /BufferError/);
  });

  test('records, which DLPack cannot carry, come back by the CUDA interface', () => {
    using view = settled([1, 2]);
    const records = view.view({
      dtype: [
        ['a', 'uint32'],
        ['b', 'uint32'],
      ],
    });
    using back = imported('records', { records });
    expect([back.ptr, back.toArray()]).toEqual([view.ptr, [{ a: 1, b: 2 }]]);
  });
});

test('a View of device memory tells its facts and its bytes, and refuses to be indexed', () => {
  using host = StridedMemoryView.fromTypedArray(Uint8Array.of(1, 2, 3, 4), { shape: [2, 2] });
  using view = host.copy({ memoryResource: device.memoryResource });
  const v = view.permuted([1, 0]);
  const facts = py.eval('[v.shape, len(v), v.dtype.name, list(v.tobytes())]', { v });
  expect(py.toJs(facts)).toEqual([[2, 2], 2, 'uint8', [1, 3, 2, 4]]);
  expect(() => py.eval('v[0]', { v })).toThrow(/from_dlpack/);
});
