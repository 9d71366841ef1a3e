// Exchange with Python's GPU libraries. `npm run test:gpu` names those that are installed.
import { fileURLToPath } from 'node:url';
import { StridedMemoryView } from '@strided/memoryview';
import { startPython } from '@strided/python';
import { describe, expect, test } from 'vitest';
import { device, outside } from './harness.js';

// cuda.core refuses a driver that is older than its own build.
process.env.STRIDED_SIM_VERSION = '13000';

const py = startPython();
const path = fileURLToPath(new URL('libraries.py', import.meta.url));
const libraries = py.getItem(py.import('runpy').run_path(path), 'LIBRARIES');

// The others name no stream in their CUDA interface, and heed none.
const ORDERS_THE_INTERFACE = ['CuPy', 'cuda.core'];
const importers = {
  dlpack: StridedMemoryView.fromDLPack,
  interface: StridedMemoryView.fromCudaArrayInterface,
};

describe.each((process.env.STRIDED_TEST_LIBRARIES ?? 'cuda.core').split(','))('%s', (name) => {
  const library = py.getItem(libraries, name)();
  const onSideStream = (use) => py.with(library.on_side_stream(), use);
  const consume = (view, protocol) => {
    const [pointer, rows] = py.toJs(onSideStream(() => library.consume(view, protocol)));
    return [BigInt(pointer), rows.flat()];
  };

  describe.each(ORDERS_THE_INTERFACE.includes(name) ? ['dlpack', 'interface'] : ['dlpack'])(
    'by %s',
    (protocol) => {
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
    },
  );
});
