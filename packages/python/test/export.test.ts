import { MemoryBuffer, memoryStats } from '@strided/buffer';
import { dtype } from '@strided/layout';
import { StridedMemoryView } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { expectError } from '../../../test/support/errors.js';
import { settledStats } from '../../../test/support/memory.mjs';
import { python } from './setup.mjs';

const py = python();
const np = py.import('numpy');
py.exec('from producers import read');

const counting = () => StridedMemoryView.fromTypedArray(Float64Array.of(0, 1, 2, 3));
const struct = (view, keywords = 'max_version=(1, 0)') =>
  py.toJs(py.eval(`read(view.__dlpack__(${keywords}))`, { view }));
const [READ_ONLY, IS_COPIED] = [1, 2];

describe.each(['from_dlpack', 'asarray'])('np.%s(view)', (name) => {
  test('shares writes both ways with a typed array', () => {
    const data = Int32Array.of(1, 2);
    const a = np[name](data);
    py.setItem(a, 0, 7);
    data[1] = 8;
    expect([py.toJs(a), [...data]]).toEqual([
      [7, 8],
      [7, 8],
    ]);
  });

  test.each(['float32', 'uint8'])('holds %s memory until the array goes', (type) => {
    const before = settledStats();
    const view = StridedMemoryView.empty([1 << 20], type);
    view.fill(3);
    const a = np[name](view);
    view.close();
    expect([a.item(-1), memoryStats().allocations]).toEqual([3, before.allocations + 1]);
    py.release(a);
    expect(memoryStats()).toEqual(before);
  });

  test.each([Float32Array, Uint8Array])('is read-only if the view is', (Type) => {
    const view = StridedMemoryView.fromTypedArray(new Type(2), { readonly: true });
    expect(() => py.setItem(np[name](view), 0, 1)).toThrow(/read-only/);
  });

  test('makes a read-only copy of a resizable buffer, which could shrink', () => {
    const buffer = new ArrayBuffer(8, { maxByteLength: 16 });
    const a = np[name](new Int32Array(buffer).fill(5));
    buffer.resize(0);
    expect(() => a.fill(3)).toThrow(/read-only/);
    expect(py.toJs(a)).toEqual([5, 5]);
  });
});

describe('__dlpack__', () => {
  test('gives the struct that the consumer can read', () => {
    const view = counting();
    const common = { data: Number(view.ptr), device: [1, 0], strides: [1], byte_offset: 0 };
    expect(struct(view)).toEqual({ ...common, version: [1, 3], flags: 0 });
    expect(struct(view, '')).toEqual({ ...common, version: null, flags: null });
    expect(struct(view, 'max_version=(0, 8)').version).toBe(null);
  });

  test('flags read-only memory, and copies it for a legacy consumer', () => {
    const view = counting().broadcastTo([2, 4]);
    expect(struct(view)).toMatchObject({ flags: READ_ONLY, data: Number(view.ptr) });
    expect(struct(view, '').data).not.toBe(Number(view.ptr));
    expect(() => struct(view, 'copy=False')).toThrow(/BufferError/);
  });

  test('makes a read-only copy of negative strides, unless copy=False', () => {
    const view = counting().sliced('::-1');
    expect(struct(view)).toMatchObject({ flags: IS_COPIED | READ_ONLY, strides: [1] });
    expect(() => np.from_dlpack(view).fill(7)).toThrow(/read-only/);
    expect(() => struct(view, '')).toThrow(/BufferError.*set `copy` to true/);
    const exact = np.from_dlpack(view, py.kwargs({ copy: false }));
    expect([BigInt(exact.ctypes.data), py.toJs(exact)]).toEqual([view.ptr, [3, 2, 1, 0]]);
  });

  test('copies when told to', () => {
    expect(struct(counting(), 'max_version=(1, 0), copy=True').flags).toBe(IS_COPIED);
  });

  test('does not copy for the stride of an axis of length 1', () => {
    const shaping = { shape: [10, 5, 1], stridesInBytes: [8, 80, 4] };
    const view = StridedMemoryView.fromTypedArray(new Float64Array(50), shaping);
    expect(struct(view)).toMatchObject({ flags: 0, data: Number(view.ptr) });
  });

  test('raises BufferError for a device or a dtype that it cannot give', () => {
    expect(() => struct(counting(), 'dl_device=(8, 0)')).toThrow(/BufferError/);
    expect(() => struct(counting().view({ dtype: '>f8' }))).toThrow(/BufferError.*ERR_DTYPE/);
  });

  test.each([
    ['None', /TypeError.*only keyword/],
    ['device=1', /TypeError.*unexpected keyword.*device/],
    ['max_version=1', /TypeError/],
    ['max_version=(1,)', /ValueError/],
    ['stream="0"', /TypeError/],
    ['copy=1', /TypeError/],
    ['dl_device=(0, 0)', /ValueError.*no DLPack device type/],
  ])('refuses (%s), and keeps nothing', (keywords, message) => {
    const before = settledStats();
    const view = StridedMemoryView.zeros([4], 'int8');
    expect(() => struct(view, keywords)).toThrow(message);
    view.close();
    expect(memoryStats()).toEqual(before);
  });

  test('reads a keyword that is built as the program runs', () => {
    expect(struct(counting(), '**{"".join(["max_", "version"]): (1, 0)}').version).toEqual([1, 3]);
  });

  test('a capsule that is dropped unconsumed lets go of the memory', () => {
    const before = settledStats();
    const view = StridedMemoryView.zeros([4], 'int8');
    py.eval('[view.__dlpack__(max_version=v) and 0 for v in (None, (1, 0))].clear()', { view });
    view.close();
    expect(memoryStats()).toEqual(before);
  });
});

describe('__array_interface__', () => {
  test('carries nested, padded records and their fields without a copy', () => {
    const fields = [
      ['a', 'int8'],
      ['b', [['c', 'float64', [2]]]],
    ];
    using view = StridedMemoryView.zeros([2], dtype(fields, { align: true }));
    view.field('b').field('c').fill(1.5);
    const a = np.asarray(view);
    expect([BigInt(a.ctypes.data), a.itemsize]).toEqual([view.ptr, 24]);
    expect(py.toJs(py.eval('a["b"]["c"][1]', { a }))).toEqual([1.5, 1.5]);
  });

  test('carries a field of packed records, which DLPack must copy', () => {
    using records = StridedMemoryView.zeros(
      [2],
      [
        ['n', 'int32'],
        ['x', 'float64'],
      ],
    );
    const field = records.field('x');
    field.set([1], 2.5);
    expect(BigInt(np.asarray(field).ctypes.data)).toBe(field.ptr);
    expect([struct(field).flags, py.toJs(np.from_dlpack(field))]).toEqual([
      IS_COPIED | READ_ONLY,
      [0, 2.5],
    ]);
  });

  test('keeps the byte order, and never calls bfloat16 float16', () => {
    const bytes = Uint8Array.of(0x3f, 0x80, 0, 0);
    const as = (dtype) => np.asarray(StridedMemoryView.fromTypedArray(bytes, { dtype }));
    expect(py.toJs(as('>f4'))).toEqual([1]);
    expect(as('bfloat16').dtype.kind).toBe('V');
  });
});

test('plain bytes are bytes-like, and other tensors are not', () => {
  const content = (data) => py.eval('(bytes(data), len(data)).__repr__()', { data });
  const bytes = Buffer.from('abc');
  expect(content(bytes.subarray(1))).toBe("(b'bc', 2)");
  expect(content(MemoryBuffer.from(bytes))).toBe("(b'abc', 3)");
  expect(content(new ArrayBuffer(0))).toBe("(b'', 0)");
  py.import('io').BytesIO(Buffer.from('xy')).readinto(bytes);
  expect(bytes.toString()).toBe('xyc');
  expect(() => py.eval('memoryview')(counting())).toThrow(/TypeError/);
});

test('a view that comes back from Python is the same memory', () => {
  const view = counting().sliced('::-1');
  using back = StridedMemoryView.from(py.eval('view', { view }));
  expect([back.ptr, back.strides]).toEqual([view.ptr, [-1]]);
});

test('a host view has no CUDA interface, and Python cannot forge a view', () => {
  const view = counting();
  expect(py.eval('hasattr(view, "__cuda_array_interface__")', { view })).toBe(false);
  expect(() => py.eval('type(view)()', { view })).toThrow(/only Node.js/);
});

test('a closed view is refused', () => {
  const view = StridedMemoryView.zeros([1], 'int8');
  view.close();
  expectError(() => np.asarray(view), 'ERR_CLOSED');
});
