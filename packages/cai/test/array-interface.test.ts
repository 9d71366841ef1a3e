import { MemoryBuffer, memoryStats } from '@strided/buffer';
import {
  exportArrayInterface,
  exportCudaArrayInterface,
  importArrayInterface,
  importCudaArrayInterface,
} from '@strided/cai';
import { dtype } from '@strided/layout';
import { StridedMemoryView } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { expectError } from '../../../test/support/errors.js';
import { settledStats } from '../../../test/support/memory.mjs';

const doubles = Float64Array.from({ length: 12 }, (_, at) => at);
const base = MemoryBuffer.from(doubles).handle;
const dict = (changes) => ({
  shape: [12],
  typestr: '<f8',
  data: [base, false],
  version: 3,
  ...changes,
});
const viewOf = (changes) => StridedMemoryView.from({ __array_interface__: dict(changes) });

describe('import', () => {
  test('the buffer spans exactly the bytes addressed, with negative strides too', () => {
    using view = viewOf({ shape: [2, 4], strides: [32, -8], data: [base + 24n, false] });
    expect(view.toArray()).toEqual([
      [3, 2, 1, 0],
      [7, 6, 5, 4],
    ]);
    expect([view.buffer.handle, view.buffer.size, view.ptr]).toEqual([base, 64, base + 24n]);
  });

  test('keeps its source, and its read-only flag', () => {
    const source = { __array_interface__: dict({ data: [Number(base), true] }) };
    const { buffer, readonly } = importArrayInterface(source);
    expect(buffer.owner).toBe(source);
    expect([readonly, buffer.readonly]).toEqual([true, true]);
    buffer.close();
  });

  test('big-endian floats are never read in native order', () => {
    const data = Uint8Array.of(0x3f, 0x80, 0, 0, 0xc0, 0x20, 0, 0);
    using view = viewOf({ shape: [2], typestr: '>f4', data });
    expect(view.toArray()).toEqual([1, -2.5]);
    expect(view.__array_interface__.typestr).toBe('>f4');
  });

  test('bytes as data take an offset, and are bounds-checked', () => {
    expect(viewOf({ shape: [2], strides: [-8], data: doubles, offset: 40 }).toArray()).toEqual([
      5, 4,
    ]);
    expectError(() => viewOf({ data: doubles, offset: 8 }), 'ERR_BOUNDS', '96 bytes');
    expectError(() => viewOf({ shape: [2], strides: [-8], data: doubles }), 'ERR_BOUNDS');
  });

  test('records come with their fields, padding and byte strides', () => {
    const descr = [
      ['a', '<i4'],
      ['', '|V4'],
      ['b', '<f8'],
    ];
    using view = viewOf({ shape: [2], typestr: '|V16', descr });
    expect(view.field('b').toArray()).toEqual([1, 3]);
    expect(view.__array_interface__.descr).toEqual(descr);
  });

  test.each([
    ['__array_interface__', importArrayInterface, 0n],
    ['__cuda_array_interface__', importCudaArrayInterface, 0n],
    ['__cuda_array_interface__', importCudaArrayInterface, null],
  ])('an empty array with no pointer imports by %s', (key, read, ptr) => {
    const { buffer, layout } = read({ [key]: dict({ shape: [0, 3], data: [ptr, false] }) });
    expect([buffer.size, layout.shape]).toEqual([0, [0, 3]]);
    buffer.close();
  });

  test('a dict that Strided wrote stays valid after its view is closed', () => {
    const before = settledStats();
    const view = StridedMemoryView.zeros([1 << 20], 'int32').fill(7);
    const imported = StridedMemoryView.fromArrayInterface(view.sliced('5:8'));
    const stale = view.__array_interface__;
    view.close();
    expect(imported.toArray()).toEqual([7, 7, 7]);
    expectError(() => importArrayInterface(stale), 'ERR_CLOSED');
    imported.close();
    expect(memoryStats()).toEqual(before);
  });

  test.each([
    [{ mask: {} }, 'ERR_PROTOCOL', 'mask'],
    [{ typestr: '|O' }, 'ERR_DTYPE', '|O'],
    [{ typestr: undefined }, 'ERR_PROTOCOL', 'typestr'],
    [{ version: undefined }, 'ERR_PROTOCOL', 'version'],
    [{ shape: 12 }, 'ERR_PROTOCOL', 'shape'],
    [{ shape: [-1] }, 'ERR_LAYOUT', '-1'],
    [{ strides: [8, 8] }, 'ERR_LAYOUT', '[8, 8]'],
    [{ data: [0n, false] }, 'ERR_PROTOCOL', 'address'],
    [{ data: [-8n, false] }, 'ERR_PROTOCOL', 'address'],
    [{ data: [2n ** 64n - 8n, false] }, 'ERR_PROTOCOL', 'address'],
    [{ data: [base] }, 'ERR_PROTOCOL', 'data'],
    [{ data: null }, 'ERR_PROTOCOL', 'data'],
  ])('refuses %o', (changes, code, message) => {
    const before = settledStats();
    expectError(() => viewOf(changes), code, message);
    expect(memoryStats()).toEqual(before);
  });

  test.each([[{ stream: 0 }], [{ stream: -1 }], [{ version: 4 }], [{ data: doubles }]])(
    'the CUDA interface refuses %o',
    (changes) => {
      const source = { __cuda_array_interface__: dict(changes) };
      expectError(() => importCudaArrayInterface(source), 'ERR_PROTOCOL');
    },
  );
});

describe('export', () => {
  const view = StridedMemoryView.fromTypedArray(doubles, { shape: [3, 4] });

  test('gives strides only when the array is not C-contiguous', () => {
    expect(exportArrayInterface(view)).toMatchObject({ shape: [3, 4], strides: null, version: 3 });
    expect(exportArrayInterface(view.sliced('::-1', 1))).toMatchObject({
      strides: [-32],
      data: [base + 72n, false],
    });
  });

  test('an empty array has address 0, and a broadcast one is read-only', () => {
    expect(exportArrayInterface(view.sliced('0:0')).data).toEqual([0n, false]);
    expect(exportArrayInterface(view.broadcastTo([2, 3, 4])).data).toEqual([base, true]);
  });

  test('bfloat16 is never labelled float16', () => {
    expect(exportArrayInterface(view.view({ dtype: 'bfloat16' })).typestr).toMatch(/^.V2$/);
  });

  test('plain host memory has no CUDA interface', () => {
    expect(view.__cuda_array_interface__).toBeUndefined();
    expectError(() => exportCudaArrayInterface(view), 'ERR_DEVICE');
  });

  test('a tensor put together by hand is checked', () => {
    const { layout, buffer } = view;
    const small = MemoryBuffer.from(new Uint8Array(8));
    expectError(
      () => exportArrayInterface({ buffer: small, layout, dtype: view.dtype }),
      'ERR_BOUNDS',
    );
    expectError(() => exportArrayInterface({ buffer, layout, dtype: dtype('int8') }), 'ERR_DTYPE');
    expectError(() => exportArrayInterface({ buffer }), 'ERR_ARGUMENT');
  });
});
