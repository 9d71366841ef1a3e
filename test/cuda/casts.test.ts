// A cast on the device must give the bytes that the host's does.
import { hostMemory } from '@strided/buffer';
import { ManagedMemoryResource } from '@strided/cuda';
import { dtype as dtypeOf } from '@strided/layout';
import { StridedMemoryView as View } from '@strided/memoryview';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { device, lastDevice, pinned } from './harness.js';
import { bytesIn, layoutOf } from './layouts.js';

const FLOAT8 = 'e3m4 e4m3 e4m3b11fnuz e4m3fn e4m3fnuz e5m2 e5m2fnuz e8m0fnu'.split(' ');
const DTYPES = [
  'bool',
  ...[8, 16, 32, 64].flatMap((bits) => [`int${bits}`, `uint${bits}`]),
  ...FLOAT8.map((name) => `float8_${name}`),
  ...['float16', 'bfloat16', 'float32', 'float64'],
];
const SPACES = {
  host: hostMemory,
  pinned,
  managed: new ManagedMemoryResource(),
  device: device.memoryResource,
  'last device': lastDevice.memoryResource,
};

/** Every value of a small dtype. Of a large one, random bits and all that lies beside a tie or a limit. */
function valuesOf(dtype) {
  const { itemsize, kind } = dtypeOf(dtype);
  const every = (Type, count) => Type.from({ length: count }, (_, bits) => bits);
  if (itemsize <= 2)
    return View.fromTypedArray(
      itemsize === 1 ? every(Uint8Array, 256) : every(Uint16Array, 65536),
      { dtype },
    );
  const words = new BigUint64Array(bytesIn(8 * 4096, itemsize).buffer);
  const beside = (bits) => [bits - 1n, bits, bits + 1n];
  const edges = [];
  if (kind === 'float') {
    const [Floats, Bits] =
      itemsize === 4 ? [Float32Array, Uint32Array] : [Float64Array, BigUint64Array];
    const floats = [0, 0.5, 1.5, 2.5, 127.5, 255.5, 448, 464, 65504, 65520, Infinity];
    for (let power = -152; power <= 129; power++) {
      for (const kept of [0, 1, 2, 3, 4, 5, 8, 11, 24])
        floats.push(2 ** power * (1 + 2 ** -kept), 2 ** power * (1 + 3 * 2 ** -kept));
    }
    const signed = Floats.from(floats.flatMap((value) => [value, -value]));
    for (const bits of new Bits(signed.buffer)) edges.push(...beside(BigInt(bits)));
  } else {
    for (let power = 0n; power < 8 * itemsize; power++) {
      for (const kept of [0n, 1n, 4n, 8n, 11n, 24n, 53n, 99n]) {
        const value = (1n << power) + ((1n << power) >> kept);
        edges.push(...beside(value), ...beside(-value));
      }
    }
  }
  using wide = View.from(BigUint64Array.from([...edges, ...words])).copy({
    dtype: `uint${8 * itemsize}`,
  });
  return View.fromTypedArray(wide.toTypedArray({ copy: true }), { dtype });
}

/** The first element whose bits differ, unless both are NaN; -1 if there is none. */
function firstDifference(actual, expected) {
  const [a, b] = [actual, expected].map((view) => {
    using dense = view.copy({ memoryResource: hostMemory });
    using floats = dense.copy({ dtype: 'float64' });
    const bits = dense
      .flattened()
      .view({ dtype: `|V${view.itemsize}` })
      .toTypedArray({ copy: true });
    return { bits, floats: floats.toTypedArray({ copy: true }) };
  });
  const byte = a.bits.findIndex((bits, at) => {
    const element = Math.floor(at / actual.itemsize);
    return (
      bits !== b.bits[at] && !(Number.isNaN(a.floats[element]) && Number.isNaN(b.floats[element]))
    );
  });
  return byte < 0 ? -1 : Math.floor(byte / actual.itemsize);
}

describe.each(DTYPES)('%s', (from) => {
  test.each([
    ['cast', {}],
    ['rounded', { round: 'nearest' }],
    ['scaled', { scale: 1 / 255, bias: -0.485 }],
    ['scaled and rounded', { scale: 2.5, round: 'nearest' }],
  ])('is %s to every dtype', (_, options) => {
    using onHost = valuesOf(from);
    using onDevice = onHost.copy({ memoryResource: SPACES.device });
    for (const dtype of DTYPES) {
      using actual = onDevice.copy({ dtype, ...options });
      using expected = onHost.copy({ dtype, ...options });
      expect(firstDifference(actual, expected), dtype).toBe(-1);
    }
  });
});

test('a change of byte order keeps the payload of a NaN, and complex numbers are cast', () => {
  const bits = Uint32Array.of(0x7f800001, 0xffc12345);
  using floats = View.fromTypedArray(bits, { dtype: 'float32' }).copy({
    memoryResource: SPACES.device,
  });
  using swapped = floats.copy({ dtype: '>f4' });
  expect(swapped.view({ dtype: '>u4' }).toArray()).toEqual([...bits]);
  using complex = View.fromTypedArray(Float64Array.of(1, 0.1), { dtype: 'complex128' }).copy({
    memoryResource: SPACES.device,
  });
  using narrow = complex.copy({ dtype: 'complex64' });
  expect(narrow.toArray()).toEqual([{ re: 1, im: Math.fround(0.1) }]);
});

/** Any two dtypes and layouts, with a scale along any axis. No source value is NaN. */
function casts() {
  const shapes = fc
    .array(fc.constantFrom(1, 2, 3, 4, 5, 8, 17, 33, 132), { maxLength: 4, size: 'max' })
    .filter((shape) => shape.reduce((a, b) => a * b, 1) <= 40_000);
  const sources = fc.constantFrom('uint8', 'bool', 'int16', '>i2', 'int32', '>u4', 'int64', '>i8');
  const targets = fc.constantFrom(
    'uint8',
    'float8_e5m2',
    'float16',
    '>f2',
    'float32',
    '>f4',
    'int64',
    '>f8',
  );
  return fc.tuple(shapes, targets, sources).chain(([shape, to, from]) => {
    const everyAxis = { minLength: shape.length, maxLength: shape.length };
    const side = (dtype, ...steps) => {
      const irregular = fc.record({
        step: fc.array(fc.constantFrom(1, 1, -1, 2, ...steps), everyAxis),
        gap: fc.constantFrom(0, 0, 1),
        skip: fc.constantFrom(0, 0, 1, 4, 8),
      });
      return fc
        .tuple(fc.shuffledSubarray([...shape.keys()], everyAxis), fc.option(irregular, { freq: 2 }))
        .map(([order, options]) => ({
          dtype,
          shape,
          ...layoutOf(shape, dtypeOf(dtype).itemsize, order, options ?? {}),
        }));
    };
    const perIndex = (axis) => ({
      axis,
      scale: Array.from({ length: shape[axis] }, (_, at) => 1 / (at + 3)),
      bias: 0.25,
    });
    const options = fc.constantFrom({}, { scale: 0.001 }, ...[...shape.keys()].map(perIndex));
    return fc.record({ dst: side(to), src: side(from, 0), options });
  });
}

/** All the bytes of the destination's block after a cast. With `from` null, the source is that block too. */
function bytesAfter({ dst, src, options }, to, from) {
  const size = from === null ? Math.max(dst.size, src.size) : dst.size;
  using target = to.allocate(size).copyFrom(bytesIn(size, 1));
  using source =
    from === null ? target.retain() : from.allocate(src.size).copyFrom(bytesIn(src.size, 2));
  const viewOf = (buffer, { size: _, ...shaping }) => View.fromBuffer(buffer, shaping);
  using dstView = viewOf(target, dst);
  using srcView = viewOf(source, src);
  dstView.copyFrom(srcView, { cast: true, ...options });
  return target.copyTo(Buffer.alloc(size));
}

test.each([
  ['device', 'device', 300],
  ['device', null, 100],
  ...['host', 'pinned', 'managed', 'last device'].flatMap((other) => [
    ['device', other, 80],
    [other, 'device', 80],
  ]),
  ['managed', 'managed', 30],
])('any layout is cast to %s memory from %s', (to, from, numRuns) => {
  const isSame = (cast) =>
    bytesAfter(cast, SPACES[to], from && SPACES[from]).equals(
      bytesAfter(cast, hostMemory, from && hostMemory),
    );
  fc.assert(fc.property(casts(), isSame), { numRuns, seed: 15 });
});

test.each([
  ['uint8', 'float32'],
  ['int32', 'float16'],
])('a large transpose is cast from %s to %s, with a scale for each row', (from, dtype) => {
  const shape = [150, 260];
  using onHost = View.fromTypedArray(bytesIn(150 * 260 * dtypeOf(from).itemsize, 3), {
    dtype: from,
    shape,
  });
  using onDevice = onHost.copy({ memoryResource: SPACES.device });
  const options = { dtype, axis: 0, scale: Array.from({ length: 260 }, (_, at) => 1e-6 * at) };
  using actual = onDevice.permuted([1, 0]).copy(options);
  using expected = onHost.permuted([1, 0]).copy(options);
  expect(firstDifference(actual, expected)).toBe(-1);
});

test.each([
  ['up', SPACES.host, SPACES.device],
  ['down', SPACES.device, SPACES.host],
])(
  'a cast of over 64 MiB goes %s in pieces, each with its own scales',
  (_, from, memoryResource) => {
    const shape = [3, 3 * 2 ** 20];
    using onHost = View.fromTypedArray(bytesIn(9 * 2 ** 23, 4), { dtype: 'int64', shape });
    using source = onHost.copy({ memoryResource: from });
    const options = { dtype: 'float64', axis: 0, scale: [1, 2, 3], bias: [4, 5, 6] };
    using actual = source.copy({ ...options, memoryResource });
    using expected = onHost.copy(options);
    expect(actual.equals(expected)).toBe(true);
  },
);
