import { StridedMemoryView } from '@strided/memoryview';
import { beforeAll, describe, expect, test } from 'vitest';
import { expectError } from '../../support/errors.js';
import { device, outside } from '../harness.js';
import { describeLibrary, openLibrary, py } from './support.js';

// PyTorch and JAX name no stream in their CUDA interface, and heed none.
const PROTOCOLS = {
  PyTorch: ['dlpack'],
  CuPy: ['dlpack', 'interface'],
  JAX: ['dlpack'],
  Numba: ['interface'],
  'cuda.core': ['dlpack', 'interface'],
};
const importers = {
  dlpack: StridedMemoryView.fromDLPack,
  interface: StridedMemoryView.fromCudaArrayInterface,
};

for (const [name, protocols] of Object.entries(PROTOCOLS)) {
  describeLibrary(name, () => {
    let library = null;
    beforeAll(() => {
      library = openLibrary(name);
    });
    const onSideStream = (use) => py.with(library.on_side_stream(), use);
    const consume = (view, protocol) => {
      const [pointer, rows] = py.toJs(onSideStream(() => library.consume(view, protocol)));
      return [BigInt(pointer), rows.flat()];
    };

    describe.each(protocols)('by %s', (protocol) => {
      test.each(['a stream of its own', 'no stream'])('is imported with %s', (choice) => {
        using stream = choice === 'no stream' ? null : device.createStream();
        onSideStream(() => {
          using array = library.produce();
          using view = importers[protocol](array, { stream });
          expect([...view.permuted([1, 0]).toTypedArray()]).toEqual([1, 2, 1, 2, 1, 2]);
          expect([view.ptr, view.deviceId]).toEqual([BigInt(library.pointer(array)), 0]);
        });
      });

      test('waits for a view that is still being written', () => {
        using stream = device.createStream();
        const { memoryResource } = device;
        using view = StridedMemoryView.zeros([2, 3], 'int32', { memoryResource, stream });
        outside.writeLate(view.ptr, 6, 7, stream);
        expect(consume(view, protocol)).toEqual([view.ptr, Array(6).fill(7)]);
      });

      test('gets back its array, rearranged on the GPU', () => {
        using stream = device.createStream();
        using view = onSideStream(() => importers[protocol](library.produce(), { stream }));
        using flipped = view.sliced('::-1').copy();
        view.close();
        expect(consume(flipped, protocol)).toEqual([flipped.ptr, [2, 2, 2, 1, 1, 1]]);
      });
    });

    const isReadOnly = name === 'JAX';
    test(`a kernel ${isReadOnly ? 'may not change' : 'changes'} its array, which is still being written`, async () => {
      const { code } = await import('../user-kernels.js');
      const reverse = code.getKernel('reverse_in_shared', ['int32*', 'int32']);
      const options = { grid: 1, block: 6, sharedBytes: 24 };
      using array = onSideStream(() => library.produce());
      if (isReadOnly) {
        expectError(() => reverse.launch(options, array, 0), 'ERR_READONLY');
        return;
      }
      onSideStream(() => reverse.launch({ ...options, stream: library.stream() }, array, 0));
      expect(consume(array, protocols[0])[1]).toEqual([2, 2, 2, 1, 1, 1]);
    });
  });
}
