import { runInNewContext } from 'node:vm';
import { hostMemory, MemoryBuffer, memoryStats } from '@strided/buffer';
import { dtype, StridedLayout } from '@strided/layout';
import { argsViewableAsStridedMemory, StridedMemoryView } from '@strided/memoryview';
import { describe, expect, test, vi } from 'vitest';
import { runScenario, runSource } from '../../../test/support/child.js';
import { nativeTest } from '../../../test/support/declared.js';
import { expectError } from '../../../test/support/errors.js';
import { settledStats } from '../../../test/support/memory.mjs';
import { counting, matrix } from './support.js';

const { from, fromTypedArray, fromBuffer, empty, zeros } = StridedMemoryView;
const ints = () => Int32Array.from({ length: 12 }, (_, at) => at);

describe('fromTypedArray', () => {
  test('describes the array', () => {
    const array = ints();
    const view = fromTypedArray(array, { shape: [3, 4] });
    expect(view).toMatchObject({ shape: [3, 4], strides: [4, 1], ndim: 2, size: 12, itemsize: 4 });
    expect(view).toMatchObject({ readonly: false, isOwner: true, deviceId: -1, stream: null });
    expect(view.dtype).toBe(dtype('int32'));
    expect(view.exportingObj).toBe(array);
  });

  test.each([
    [{ shape: [2], strides: [-3], offset: 4 }, [4, 1]],
    [{ shape: [2], stridesInBytes: [20], byteOffset: 8 }, [2, 7]],
    [{ offset: 10 }, [10, 11]],
    [{ layout: new StridedLayout([2], [5], 4, 1) }, [1, 6]],
    [{ dtype: 'int64', shape: [] }, 2n ** 32n],
  ])('shapes it by %j', (shaping, values) => {
    expect(fromTypedArray(ints(), shaping).toArray()).toEqual(values);
  });

  test('takes arrays of other realms, DataViews and ArrayBuffers', () => {
    expect(from(runInNewContext('Int16Array.of(-1)')).toArray()).toEqual([-1]);
    expect(from(runInNewContext('Uint8Array.of(4).buffer')).toArray()).toEqual([4]);
    expect(fromTypedArray(new DataView(ints().buffer, 4, 4), { dtype: 'int32' }).toArray()).toEqual(
      [1],
    );
  });

  test.each([
    [{ shape: [5] }, 'ERR_BOUNDS', '16 bytes'],
    [{ shape: [2], strides: [-1] }, 'ERR_BOUNDS', 'bytes -4 to 4'],
    [{ offset: 5 }, 'ERR_BOUNDS', '20'],
    [{ byteOffset: 1 }, 'ERR_LAYOUT', '15 bytes'],
    [{ offset: 0.5 }, 'ERR_ARGUMENT', '0.5'],
    [{ offset: 1, byteOffset: 4 }, 'ERR_ARGUMENT', 'not both'],
    [{ shape: [1], strides: [1], stridesInBytes: [4] }, 'ERR_ARGUMENT', 'not both'],
    [{ shape: [1], layout: StridedLayout.dense([1], 4) }, 'ERR_ARGUMENT', 'not both'],
    [{ strides: [1] }, 'ERR_ARGUMENT', 'need a shape'],
    [{ layout: StridedLayout.dense([1], 8) }, 'ERR_DTYPE', 'itemsize 4'],
    [{ layout: { shape: [1] } }, 'ERR_ARGUMENT', 'StridedLayout'],
    [{ readonly: 'yes' }, 'ERR_ARGUMENT', 'readonly'],
    [[2, 2], 'ERR_ARGUMENT', 'options'],
  ])("refuses %j, within the array's own window", (shaping, code, message) => {
    expectError(() => fromTypedArray(ints().subarray(4, 8), shaping), code, message);
  });

  nativeTest('viewing, slicing and reading never load the addon', async () => {
    const output = await runSource(`
      import { StridedMemoryView } from '@strided/memoryview';
      const loaded = () => process.report.getReport().sharedObjects.some((name) => /strided.*node$/.test(name));
      const view = StridedMemoryView.fromTypedArray(new Float32Array(6), { shape: [2, 3] }).sliced('::-1');
      view.set([0, 0], view.get(1, 1)), view.toArray(), view.toTypedArray(), String(view);
      const before = loaded();
      view.copy();
      console.log(before, loaded());`);
    expect(output.trim()).toBe('false true');
  });
});

describe('fromBuffer', () => {
  nativeTest('holds its own reference, and is checked against an external size', () => {
    using block = hostMemory.allocate(64).fill(1);
    const release = vi.fn();
    const buffer = MemoryBuffer.fromHandle(block.handle, 8, { release });
    expectError(() => fromBuffer(buffer, { dtype: 'int32', shape: [3] }), 'ERR_BOUNDS', '8 bytes');
    const view = fromBuffer(buffer, { dtype: 'uint16', shape: [2], offset: 1 });
    buffer.close();
    expect([view.ptr, view.toArray()]).toEqual([block.handle + 2n, [257, 257]]);
    expect(release).not.toHaveBeenCalled();
    view.close();
    expect(release).toHaveBeenCalledTimes(1);
  });

  test('a layout with no dtype gives opaque items of its size', () => {
    const layout = StridedLayout.dense([2], 7);
    expect(fromBuffer(MemoryBuffer.from(new Uint8Array(14)), { layout }).dtype.name).toBe('|V7');
  });

  test('a read-only buffer cannot be viewed as writable', () => {
    const buffer = MemoryBuffer.from(ints(), { readonly: true });
    expect(fromBuffer(buffer, { readonly: false }).readonly).toBe(true);
  });
});

describe('from', () => {
  nativeTest(
    'makes a new owner of a view, a buffer, a bare tensor, a capsule or a producer, at one address',
    () => {
      const before = settledStats();
      const view = counting(2, 3).copy();
      const producer = { __dlpack__: (o) => view.__dlpack__(o), __dlpack_device__: () => [1, 0] };
      const tensor = { buffer: view.buffer, layout: view.layout, dtype: view.dtype };
      const owners = [view, view.buffer, tensor, view.__dlpack__(), producer].map((source) =>
        from(source),
      );
      const { ptr } = view;
      view.close();
      for (const owner of owners) {
        expect([owner.ptr, owner.isOwner, owner.closed]).toEqual([ptr, true, false]);
        owner.close();
      }
      expect(memoryStats()).toEqual(before);
    },
  );

  nativeTest('falls back to the array interface for a dtype that DLPack cannot carry', () => {
    const swapped = fromTypedArray(Uint8Array.of(1, 2), { dtype: '>u2' });
    const producer = {
      __dlpack__: (options) => swapped.__dlpack__(options),
      __dlpack_device__: () => [1, 0],
      __array_interface__: swapped.__array_interface__,
    };
    expect(from(producer).toArray()).toEqual([258]);
    expectError(() => StridedMemoryView.fromDLPack(producer), 'ERR_DTYPE');
  });

  test.each([
    [42, 'ERR_ARGUMENT'],
    [null, 'ERR_ARGUMENT'],
    [{}, 'ERR_PROTOCOL'],
    [[1, 2], 'ERR_PROTOCOL'],
  ])('refuses %j', (value, code) => {
    expectError(() => from(value), code, '__dlpack__');
  });
});

describe('empty and zeros', () => {
  test('allocate in the order asked', () => {
    expect(empty([2, 3, 4], 'int16', { order: 'F' }).strides).toEqual([1, 2, 6]);
    expect(empty([2, 3, 4], 'int16', { order: [1, 2, 0] }).strides).toEqual([1, 8, 2]);
    expect(zeros([], 'complex64').toArray()).toEqual({ re: 0, im: 0 });
    expect(zeros([2, 0], 'bool').toArray()).toEqual([[], []]);
  });

  nativeTest("zeros clears a resource's used memory, and gives it back", () => {
    using block = hostMemory.allocate(8).fill(9);
    const memoryResource = {
      ...hostMemory,
      allocate: (size) => MemoryBuffer.fromHandle(block.handle, size, { memoryResource }),
      deallocate: vi.fn(),
    };
    const view = zeros([2], 'int32', { memoryResource });
    expect(view.toArray()).toEqual([0, 0]);
    expect(view.buffer.memoryResource).toBe(memoryResource);
    view.close();
    expect(memoryResource.deallocate).toHaveBeenCalledTimes(1);
  });

  test.each([
    ['too few bytes', () => hostMemory.allocate(4)],
    ['no buffer', () => new Uint8Array(8)],
  ])('a resource that gives %s is refused, and nothing leaks', (_, allocate) => {
    const [memoryResource, before] = [{ ...hostMemory, allocate }, settledStats()];
    expectError(() => empty([8], 'uint8', { memoryResource }), 'ERR_PROTOCOL');
    expect(memoryStats()).toEqual(before);
  });

  nativeTest('the pooling example reuses one block', async () => {
    const output = await runScenario('examples/pooling/main.mjs');
    expect(output).toContain('summing to 4950, used 1 block');
    expect(output).toContain('0 bytes held');
  });
});

test('argsViewableAsStridedMemory wraps only the chosen arguments, and imports on demand', () => {
  const array = ints();
  const holder = {
    method: argsViewableAsStridedMemory([0, -1], function (first, plain, last) {
      return [this, first.obj, first.view().get(3), plain, last.obj];
    }),
  };
  expect(holder.method(array, 'as is', 'never viewed')).toEqual([
    holder,
    array,
    3,
    'as is',
    'never viewed',
  ]);
  expectError(() => argsViewableAsStridedMemory([0.5], () => {}), 'ERR_ARGUMENT', '0.5');
});

test('a shape may leave one extent to the bytes', () => {
  const of = (shaping) => StridedMemoryView.fromTypedArray(new Int16Array(12), shaping);
  expect([of({ shape: [-1, 3] }).shape, of({ shape: [2, -1], offset: 2 }).shape]).toEqual([
    [4, 3],
    [2, 5],
  ]);
  for (const shaping of [{ shape: [-1, 5] }, { shape: [-1, -1] }, { shape: [-1], strides: [2] }])
    expectError(() => of(shaping), 'ERR_LAYOUT');
});

nativeTest('an abort discards a share token that nobody took, and spares one that was', () => {
  const [stop, view] = [new AbortController(), matrix()];
  const [unused, used] = [view.share(stop), view.share(stop)];
  const taken = StridedMemoryView.fromShared(used);
  stop.abort('why');
  expectError(() => StridedMemoryView.fromShared(unused), 'ERR_CLOSED');
  expect(taken.equals(view)).toBe(true);
  expect(() => view.share(stop)).toThrow('why');
  expectError(() => view.share({ signal: {} }), 'ERR_ARGUMENT');
});
