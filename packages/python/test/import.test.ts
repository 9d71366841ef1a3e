import { memoryStats } from '@strided/buffer';
import { importArrayInterface } from '@strided/cai';
import { importDLPack } from '@strided/dlpack';
import { StridedMemoryView } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { expectError } from '../../../test/support/errors.js';
import { settledStats } from '../../../test/support/memory.mjs';
import { collect, python } from './setup.mjs';

const py = python();
py.exec(`
  import array, ctypes, mmap, weakref, ml_dtypes, numpy as np, pyarrow as pa
  from PIL import Image
  from producers import *
`);
const { from } = StridedMemoryView;

/** What a view of the expression shows. */
function seen(source) {
  using object = py.eval(source);
  using view = from(object);
  return { dtype: view.dtype.name, values: view.toArray(), readonly: view.readonly };
}

describe('DLPack', () => {
  test('a write on either side shows on the other', () => {
    const a = py.eval('np.zeros((2, 2), "int32")');
    using view = from(a);
    view.set([0, 1], 5);
    py.setItem(a, py.tuple(1, 0), 7);
    expect([a.item(0, 1), view.get(1, 0)]).toEqual([5, 7]);
    expect(view.exportingObj === a).toBe(true);
  });

  test('a view outlives the proxy, and frees the array as it closes', () => {
    const a = py.eval('np.arange(3.0)');
    const alive = py.eval('weakref.ref')(a);
    const isAlive = () => py.eval('alive() is not None', { alive });
    const view = from(a);
    py.release(a);
    expect([isAlive(), view.toArray()]).toEqual([true, [0, 1, 2]]);
    view.close();
    expect(isAlive()).toBe(false);
    expectError(() => from(a), 'ERR_CLOSED');
  });

  test("reading a NumPy array's struct agrees with its __dlpack__, for every C type", () => {
    const facts = ({ ptr, shape, layout, dtype, readonly }) => [
      ptr,
      shape,
      layout.stridesInBytes,
      dtype.name,
      readonly,
    ];
    for (const code of '?bBhHiIlLqQefdFD') {
      using a = py.eval(`np.zeros((2, 3, 4, 2, 2), '${code}')[::-1, ::2].T`);
      using direct = from(a);
      using asked = from(a.__dlpack__({ maxVersion: [1, 0] }));
      expect(facts(direct)).toEqual(facts(asked));
    }
  });

  test('a view stops NumPy from resizing the array in place', () => {
    const a = py.eval('np.zeros(4)');
    using view = from(a);
    expectError(() => a.resize(1 << 20), 'ERR_PYTHON', /cannot resize/);
    expect(view.ptr).toBe(BigInt(a.ctypes.data));
  });

  test('byte_offset is added on every path, and after re-export', () => {
    const producer = py.eval('Producer([2], byte_offset=64)');
    using view = from(producer);
    using viaCapsule = from(producer.__dlpack__());
    const addresses = [
      view.ptr,
      viaCapsule.ptr,
      BigInt(py.eval('np.from_dlpack')(view).ctypes.data),
    ];
    expect(addresses).toEqual(Array(3).fill(BigInt(producer.base + 64)));
    expect(view.toArray()).toEqual([8, 9]);
  });

  test.each([
    [
      'NULL strides',
      'Producer([2, 3])',
      [
        [0, 1, 2],
        [3, 4, 5],
      ],
    ],
    ['NULL strides in the legacy struct', 'Producer([2, 1], version=None)', [[0], [1]]],
    [
      'a negative stride',
      'Producer([2, 4], [4, -1], start=24)',
      [
        [3, 2, 1, 0],
        [7, 6, 5, 4],
      ],
    ],
    ['no axes', 'Producer([], start=8)', 1],
    ['no elements and pointer 0', 'Producer([0, 3], data=0)', []],
    ['no max_version keyword', 'Old([2], version=None)', [0, 1]],
    ['minor version 9', 'Producer([2], version=(1, 9))', [0, 1]],
  ])('a tensor with %s imports, and is deleted once', (_name, source, values) => {
    const producer = py.eval(source);
    const view = from(producer);
    expect([view.toArray(), producer.deleted]).toEqual([values, 0]);
    view.close();
    expect(producer.deleted).toBe(1);
  });

  test('a NULL deleter works', () => {
    expect(seen('Producer([1], deleter=False)').values).toEqual([0]);
  });

  test.each([
    ['major version 2', 'version=(2, 0), data=8', 'ERR_PROTOCOL', /2\.0/],
    ['an unknown device', 'device=(8, 0)', 'ERR_DEVICE', /\(8, 0\)/],
    ['an unknown dtype', 'dtype=(99, 64, 1)', 'ERR_DTYPE', /99/],
    ['pointer 0', 'data=0', 'ERR_PROTOCOL', /0x0/],
  ])('a tensor with %s is refused, and deleted once', (_name, keywords, code, message) => {
    const before = settledStats();
    const producer = py.eval(`Producer([2], ${keywords})`);
    expectError(() => from(producer), code, message);
    expect([producer.deleted, memoryStats()]).toEqual([1, before]);
  });

  test('a Python capsule imports once', () => {
    const producer = py.eval('Producer([2])');
    const capsule = py.eval('producer.__dlpack__()', { producer });
    from(capsule).close();
    expect(() => from(capsule)).toThrow(/unconsumed/);
    expect(producer.deleted).toBe(1);
  });

  test('a producer that returns no capsule is refused', () => {
    expectError(() => seen('Shown(__dlpack__=lambda **_: 5)'), 'ERR_PROTOCOL', /got 5/);
  });

  test('a host producer is sent no stream, and is asked its device only when one is given', () => {
    const producer = py.eval('Producer([2])');
    from(producer).close();
    from(producer, { stream: 7 }).close();
    const call = { stream: null, max_version: [1, 3] };
    expect(py.toJs(producer.calls)).toEqual([call, 'device', call]);
  });

  test.each([
    ['with_table()', 'table 1'],
    ['with_table(majors=(2, 1))', 'table 1'],
    ['with_table(majors=(2,))', expect.objectContaining({ stream: null })],
    ['type("Own", (with_table(),), {"__dlpack__": Producer.__dlpack__})', expect.any(Object)],
  ])('the exchange table of %s is used only if it is ours to use', (kind, call) => {
    const producer = py.eval(`${kind}([2])`);
    from(producer).close();
    expect([py.toJs(producer.calls), producer.deleted]).toEqual([[call], 1]);
  });

  test("a library's own refusal is reported", () => {
    expectError(() => seen('pa.array([1, None])'), 'ERR_PYTHON', /null/);
  });
});

describe('the array interface', () => {
  test('carries big-endian values', () => {
    using view = from(py.eval('np.array([1.5, -2], ">f4")'));
    expect([view.dtype.typestr, view.toArray()]).toEqual(['>f4', [1.5, -2]]);
  });

  test('carries records, and a field whose stride is no multiple of its size', () => {
    const a = py.eval('np.array([(1, 2.5), (3, 4.5)], [("n", "<i4"), ("x", "<f8")])[::-1]');
    using records = from(a);
    using field = from(py.getItem(a, 'x'));
    expect(records.toArray()).toEqual([
      { n: 3, x: 4.5 },
      { n: 1, x: 2.5 },
    ]);
    expect([field.toArray(), field.layout.stridesInBytes]).toEqual([[4.5, 2.5], [-12]]);
    expect(field.ptr).toBe(BigInt(a.ctypes.data + 4));
  });

  test('is not used when DLPack is asked for', () => {
    const swapped = py.eval('np.zeros(1, ">f4")');
    expect(() => StridedMemoryView.fromDLPack(swapped)).toThrow(/BufferError/);
    expect(() => StridedMemoryView.fromDLPack(py.eval('b"x"'))).toThrow(/no __dlpack__/);
    expect(() => StridedMemoryView.fromCudaArrayInterface(swapped)).toThrow(/no __cuda_array/);
  });

  test("keeps a NumPy scalar's temporary memory", async () => {
    using view = StridedMemoryView.fromArrayInterface(py.eval('np.complex64(2.5)'));
    await collect(py);
    py.eval('[np.full((), 9, "c8") for _ in range(100)]');
    expect(view.get()).toEqual({ re: 2.5, im: 0 });
  });

  test("reads Pillow's pixels", () => {
    const expected = {
      dtype: 'uint8',
      values: [
        [
          [1, 2, 3],
          [1, 2, 3],
        ],
      ],
      readonly: true,
    };
    expect(seen('Image.new("RGB", (2, 1), (1, 2, 3))')).toEqual(expected);
  });

  test('leaves the padded types of ml_dtypes opaque', () => {
    using view = from(py.eval('np.zeros(2, ml_dtypes.int4)'));
    expect(view.dtype.typestr).toBe('|V1');
  });

  const shown = (entries) =>
    `Shown(__array_interface__=dict(version=3, typestr="|u1", ${entries}))`;

  test('takes an offset into a buffer, and pointer 0 when empty', () => {
    expect(seen(shown('shape=(2,), strides=(-1,), data=b"abc", offset=2')).values).toEqual([
      99, 98,
    ]);
    expect(seen(shown('shape=(0,), data=(0, False)')).values).toEqual([]);
  });

  test.each([
    [shown('shape=(4,), data=b"abc"'), 'ERR_BOUNDS'],
    [shown('shape=(2,), strides=(-1,), data=b"abc"'), 'ERR_BOUNDS'],
    [shown('shape=(1,), data=b"a", mask=np.ones(1)'), 'ERR_PROTOCOL'],
    [shown('shape=(1,), data=(0, False)'), 'ERR_PROTOCOL'],
    [shown('shape="1", data=b"a"'), 'ERR_PROTOCOL'],
    ['Shown(__array_interface__=[])', 'ERR_PROTOCOL'],
    ['np.ma.array([1, 2], mask=[0, 1])', 'ERR_PROTOCOL'],
    ['np.array([None])', 'ERR_DTYPE'],
    ['np.zeros(1, [("a", "O")])', 'ERR_DTYPE'],
    ['np.array(["a"], np.dtypes.StringDType())', 'ERR_DTYPE'],
    ['(ctypes.py_object * 1)()', 'ERR_PROTOCOL'],
    ['[1, 2]', 'ERR_PROTOCOL'],
    ['np.ones(1).sum', 'ERR_PROTOCOL'],
  ])('%s is refused with %s', (source, code) => {
    expectError(() => seen(source), code);
  });
});

describe('the buffer protocol', () => {
  test.each([
    ['b"ab"', 'uint8', [97, 98], true],
    ['b""', 'uint8', [], true],
    ['bytearray(b"a")', 'uint8', [97], false],
    ['memoryview(b"abc")[::-2]', 'uint8', [99, 97], true],
    ['array.array("h", [-1, 2])', 'int16', [-1, 2], false],
    ['((ctypes.c_float * 1) * 2)((1,), (2,))', 'float32', [[1], [2]], false],
    ['memoryview(np.array([1j], "c8"))', 'complex64', [{ re: 0, im: 1 }], false],
    ['memoryview(np.array([True]))', 'bool', [true], false],
  ])('%s is viewed as %s', (source, dtype, values, readonly) => {
    expect(seen(source)).toEqual({ dtype, values, readonly });
  });

  test('keeps the byte order', () => {
    expect(seen('memoryview(np.array([258], ">u2"))').values).toEqual([258]);
  });

  test('stops an mmap from closing until the view has', () => {
    const map = py.eval('mmap.mmap(-1, 16)');
    const view = from(map);
    view.set([0], 9);
    expect(map.read_byte()).toBe(9);
    expect(() => map.close()).toThrow(/BufferError/);
    view.close();
    map.close();
    expect(map.closed).toBe(true);
  });
});

describe('a proxy, to other consumers', () => {
  test('shows only the protocols that its object has', () => {
    const names = [
      '__dlpack__',
      '__dlpack_device__',
      '__array_interface__',
      '__cuda_array_interface__',
    ];
    const kinds = (source) => names.map((name) => typeof py.eval(source)[name]);
    expect(kinds('np.ones(1)')).toEqual(['function', 'function', 'object', 'undefined']);
    expect(kinds('object()')).toEqual(Array(4).fill('undefined'));
  });

  test('is a DLPack producer that passes the options on', () => {
    const a = py.eval('np.arange(2.0)');
    const { buffer } = importDLPack(a);
    using copy = from(a.__dlpack__({ maxVersion: [1, 0], dlDevice: [1, 0], copy: true }));
    expect([a.__dlpack_device__(), buffer.handle]).toEqual([[1, 0], BigInt(a.ctypes.data)]);
    expect([copy.toArray(), copy.ptr === buffer.handle]).toEqual([[0, 1], false]);
    buffer.close();
  });

  test('never drops the read-only flag for a legacy consumer', () => {
    const producer = py.eval('Producer([1], flags=1)');
    expect(() => producer.__dlpack__()).toThrow(/maxVersion/);
    expect(producer.deleted).toBe(1);
  });

  test('keeps an address that it has shown valid, even once disposed', () => {
    const a = py.eval('np.arange(2.0)');
    const [alive, address] = [py.eval('weakref.ref')(a), BigInt(a.ctypes.data)];
    const { buffer } = importArrayInterface(a);
    py.release(a);
    expect([buffer.handle, py.eval('alive() is not None', { alive })]).toEqual([address, true]);
    buffer.close();
  });
});
