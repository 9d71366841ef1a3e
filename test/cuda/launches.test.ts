import { MemoryBuffer, memoryStats } from '@strided/buffer';
import { Device, ManagedMemoryResource, ObjectCode, Program } from '@strided/cuda';
import { StridedMemoryView as View } from '@strided/memoryview';
import { describe, expect, test, vi } from 'vitest';
import { runSource } from '../support/child.js';
import { expectError } from '../support/errors.js';
import { settledStats } from '../support/memory.mjs';
import { childEnv, device, lastDevice, outside, pinned, settled } from './harness.js';
import { add, code, SCALE, scale, source } from './user-kernels.js';

const { memoryResource } = device;
const ONE = { grid: 1, block: 32 };
const ROWS = [
  [1, 2, 3],
  [4, 5, 6],
];

function placed(values, dtype, resource = memoryResource) {
  using host = View.fromArray(values, dtype);
  return host.copy({ memoryResource: resource });
}

test.each([
  ['device', memoryResource],
  ["the last device's", lastDevice.memoryResource],
  ['pinned', pinned],
  ['managed', new ManagedMemoryResource()],
])('a kernel works in place on a transposed, reversed part of %s memory', (_, resource) => {
  using matrix = placed(ROWS, 'float32', resource);
  scale.launch({ grid: 2, block: 3 }, matrix.sliced('::-1, ::2').permuted([1, 0]), 10);
  expect(matrix.toArray().flat()).toEqual([10, 2, 30, 40, 5, 60]);
});

test.each([
  ['PTX', () => ObjectCode.fromPtx(code.ptx)],
  ['a cubin', () => ObjectCode.fromCubin(code.cubin)],
  [
    'a program for another GPU, by its PTX',
    () => new Program(source).compileAsync({ arch: 'sm_75' }),
  ],
])('a kernel runs from %s', async (_, load) => {
  using matrix = placed(ROWS, 'float32');
  const loaded = await load();
  const launch = () => loaded.getKernel('scale', SCALE).launch(ONE, matrix, 2);
  // A driver runs the cubins of a compiler that is a minor version ahead, but not its PTX.
  const [, major, minor] = /release (\d+)\.(\d+)/.exec(code.ptx).map(Number);
  const [driverMajor, driverMinor] = Device.driverVersion();
  if (loaded.ptx !== null && major === driverMajor && minor > driverMinor) {
    expectError(launch, 'ERR_COMPILE', 'a compiler no newer than its driver');
    return;
  }
  launch();
  expect(matrix.get(1, 2)).toBe(12);
});

test('code that the device cannot run says what it needs', () => {
  const { cubin } = new Program(source).compile({
    arch: device.computeCapability[0] === 7 ? 'sm_90' : 'sm_75',
  });
  const launch = () => ObjectCode.fromCubin(cubin).getKernel('nothing', []).launch(ONE);
  expectError(launch, 'ERR_COMPILE', `code for sm_${device.computeCapability.join('')}`);
});

test('pointers and views, read-only and broadcast ones too, reach the kernel', () => {
  using sum = settled([0, 0, 0, 0]);
  using dense = settled([9, 1, 2]);
  add.launch(ONE, sum.sliced('::2'), dense.sliced('1:'), dense.sliced(':1').broadcastTo([2]));
  expect(sum.toArray()).toEqual([10, 0, 11, 0]);
});

test('each kind of scalar arrives whole', () => {
  const types = 'bool,int8,uint16,int32,float32,float64,int64*,int64,uint64,float16,complex128';
  using out = View.zeros([9], 'float64', { memoryResource });
  using wide = View.zeros([2], 'int64', { memoryResource });
  // The bits of this integer are those of a signalling NaN.
  const [g, h] = [0x7ff0_0000_0000_0001n, 2n ** 64n - 2n];
  code
    .getKernel('store_scalars', ['float64*', ...types.split(',')])
    .launch({ grid: 1, block: 1 }, out, true, -128, 65535, -7, 0.1, 0.1, wide, g, h, 1, {
      re: 2,
      im: -3,
    });
  expect(out.toArray()).toEqual([1, -128, 65535, -7, Math.fround(0.1), 0.1, 0x3c00, 2, -3]);
  expect(wide.toArray()).toEqual([g, -2n]);
});

test.each([
  ['fill<int>', 'int32', 7],
  ['fill<double>', 'float64', 0.5],
])('the template instance %s runs', (name, dtype, value) => {
  using view = View.zeros([2], dtype, { memoryResource });
  code.getKernel(name, [`view<${dtype}, 1>`, dtype]).launch(ONE, view, value);
  expect(view.toArray()).toEqual([value, value]);
});

test('a grid and a block have three dimensions', () => {
  using counts = View.zeros([10, 12, 6], 'int32', { memoryResource });
  code
    .getKernel('count_threads', ['view<int32, 3>'])
    .launch({ grid: [2, 3, 5], block: [3, 4, 2] }, counts);
  expect(new Set(counts.toTypedArray())).toEqual(new Set([1]));
});

test('a view is indexed in C order, and may have no axes', () => {
  using cube = placed([...Array(24).keys()], 'int32');
  using out = View.zeros([], 'int32', { memoryResource });
  const turned = cube.reshaped([2, 3, 4]).permuted([2, 0, 1]).sliced('::-1');
  const kernel = code.getKernel('read_at', ['view<int32, 0>', 'const view<int32, 3>', 'int64']);
  const read = (position) => {
    kernel.launch({ grid: 1, block: 1 }, out, turned, position);
    return out.get();
  };
  expect([...Array(24).keys()].map(read)).toEqual([...turned.toTypedArray()]);
});

test("a kernel can have all of the device's shared memory", () => {
  const sharedBytes = device.properties.maxSharedBytesPerBlock;
  using view = placed([1, 2, 3], 'int32');
  const kernel = code.getKernel('reverse_in_shared', ['int32*', 'int32']);
  kernel.launch({ grid: 1, block: 3, sharedBytes }, view, sharedBytes / 4 - 3);
  expect(view.toArray()).toEqual([3, 2, 1]);
  const tooMuch = { ...ONE, sharedBytes: sharedBytes + 1 };
  expectError(
    () => kernel.launch(tooMuch, view, 0),
    'ERR_ARGUMENT',
    `more than the ${sharedBytes}`,
  );
});

describe('a kernel with launch bounds and shared memory of its own', () => {
  const kernel = code.getKernel('reverse_in_both', ['int32*', 'int32']);
  const room = device.properties.maxSharedBytesPerBlock - 4096;

  // The second is past what a launch gets without asking, but only because of the kernel's own.
  test.each([12, 48 * 1024 - 4092, room])('runs with %i bytes more', (sharedBytes) => {
    using view = placed([1, 2, 3], 'int32');
    kernel.launch({ grid: 1, block: 3, sharedBytes }, view, sharedBytes / 4 - 3);
    expect(view.toArray()).toEqual([33, 22, 11]);
  });

  test('takes its largest block, and refuses more threads or memory by its own limits', () => {
    const numbers = [...Array(96).keys()];
    using view = placed(numbers, 'int32');
    const launch = (block, sharedBytes) => () =>
      kernel.launch({ grid: 1, block, sharedBytes }, view, 0);
    expectError(launch(97, 388), 'ERR_ARGUMENT', '97 threads is outside the 1 to 96');
    expectError(launch([10, 10], 400), 'ERR_ARGUMENT', '100 threads is outside the 1 to 96');
    expectError(launch(96, room + 1), 'ERR_ARGUMENT', `more than the ${room}`);
    launch(96, 384)();
    expect(view.toArray()).toEqual(numbers.toReversed().map((number) => 11 * number));
  });
});

test('a device tells the limits of a launch', () => {
  const { maxBlock, maxGrid, multiprocessorCount, ...rest } = device.properties;
  expect([maxBlock, maxGrid]).toEqual([
    [1024, 1024, 64],
    [2 ** 31 - 1, 65535, 65535],
  ]);
  expect(rest).toMatchObject({ warpSize: 32, maxThreadsPerBlock: 1024 });
  expect(multiprocessorCount * rest.maxThreadsPerMultiprocessor).toBeGreaterThanOrEqual(1024);
  expect(rest.maxSharedBytesPerMultiprocessor).toBeGreaterThanOrEqual(rest.maxSharedBytesPerBlock);
});

test('an empty grid runs nothing, and an empty array may be anywhere', () => {
  using matrix = placed(ROWS, 'float32');
  scale.launch({ grid: 0, block: 32 }, matrix, 2);
  scale.launch(ONE, View.zeros([0, 3], 'float32'), 2);
  expect(matrix.toArray()).toEqual(ROWS);
});

describe('nothing is queued or left open after', () => {
  const sum = settled([0, 0]);
  const two = settled([1, 2]);
  const four = settled([1, 2, 3, 4]);
  const matrix = placed(ROWS, 'float32');
  const misaligned = four.view({ dtype: 'uint8' }).sliced('1:9').view({ dtype: 'uint32' });
  const imported = outside.array(two.ptr, 2);
  const adding =
    (...args) =>
    () =>
      add.launch(ONE, ...args);
  const shaped = (options) => () => add.launch(options, sum, two, two);

  test.each([
    [
      'a missing argument',
      adding(sum, two),
      'ERR_ARGUMENT',
      'takes 3 arguments after the options, got 2',
    ],
    [
      'another dtype',
      adding(sum, imported, two.view({ dtype: 'int32' })),
      'ERR_DTYPE',
      /argument 2 of 'add'.*got int32/,
    ],
    [
      'the other byte order',
      adding(sum, two.view({ dtype: '>u4' }), two),
      'ERR_DTYPE',
      'argument 1',
    ],
    ['another rank', adding(sum, two, four.reshaped([2, 2])), 'ERR_LAYOUT', 'got shape [2, 2]'],
    [
      'gaps behind a pointer',
      adding(sum, four.sliced('::2'), two),
      'ERR_LAYOUT',
      /argument 1.*contiguous\(\)/,
    ],
    [
      'a misaligned array',
      adding(sum, imported, misaligned),
      'ERR_LAYOUT',
      /argument 2.*not aligned/,
    ],
    [
      'host memory',
      adding(sum, Uint32Array.of(1, 2), two),
      'ERR_DEVICE',
      'argument 1 is plain host memory',
    ],
    [
      'a broadcast output',
      adding(sum.sliced(':1').broadcastTo([2]), two, two),
      'ERR_READONLY',
      'argument 0',
    ],
    [
      'a read-only output',
      adding(outside.array(0n, 2, { data: [sum.ptr, true] }), two, two),
      'ERR_READONLY',
      'const',
    ],
    ['a number for an array', adding(sum, 1, two), 'ERR_ARGUMENT', 'argument 1'],
    ['a string for a number', () => scale.launch(ONE, matrix, '2'), 'ERR_ARGUMENT', 'argument 1'],
    [
      'a float out of range',
      () => scale.launch(ONE, matrix, 1e39),
      'ERR_OVERFLOW',
      'does not fit float32',
    ],
    [
      'an integer out of range',
      () =>
        code
          .getKernel('fill<int>', ['view<int32, 1>', 'int32'])
          .launch(ONE, sum.view({ dtype: 'int32' }), 2 ** 31),
      'ERR_OVERFLOW',
      'argument 1',
    ],
    ['no options', shaped(undefined), 'ERR_ARGUMENT', '{ grid, block }'],
    [
      'a fraction of a block',
      shaped({ grid: 0.5, block: 2 }),
      'ERR_ARGUMENT',
      'grid must be a whole number',
    ],
    ['four dimensions', shaped({ grid: 1, block: [2, 1, 1, 1] }), 'ERR_ARGUMENT', 'up to three'],
    [
      'a grid past the limit',
      shaped({ grid: 2 ** 32 + 1, block: 2 }),
      'ERR_ARGUMENT',
      'is larger than',
    ],
    [
      'too many threads',
      shaped({ grid: 1, block: [64, 32] }),
      'ERR_ARGUMENT',
      'a block of 2048 threads',
    ],
    ['no threads', shaped({ grid: 1, block: 0 }), 'ERR_ARGUMENT', 'a block of 0 threads'],
    ['a bad stream', shaped({ ...ONE, stream: 'fast' }), 'ERR_ARGUMENT', 'a stream must be'],
  ])('%s', (_, launch, errorCode, message) => {
    const before = settledStats();
    expectError(launch, errorCode, message);
    expect(memoryStats().allocations).toBeLessThanOrEqual(before.allocations);
    expect([sum.toArray(), matrix.toArray()]).toEqual([[0, 0], ROWS]);
  });

  test('a view that is closed, even while a later argument is imported', () => {
    const doomed = settled([0, 0]);
    const closing = {
      get __cuda_array_interface__() {
        doomed.close();
        return imported.__cuda_array_interface__;
      },
    };
    expectError(adding(doomed, closing, two), 'ERR_CLOSED');
    expectError(adding(doomed, two, two), 'ERR_CLOSED');
  });
});

test("another library's array is given back only once the kernel has ended", async () => {
  const [ptr, reader] = [outside.zeros(2), outside.stream()];
  using stream = device.createStream();
  using two = settled([1, 2]);
  const release = vi.fn(() => outside.read(ptr, 2, reader));
  const owner = MemoryBuffer.fromHandle(ptr, 8, { release });
  const whole = View.fromBuffer(owner, { dtype: 'uint32' });
  outside.stall(stream);
  add.launch({ ...ONE, stream }, whole.__dlpack__(), two, two);
  whole.close();
  owner.close();
  await vi.waitFor(() => expect(release).toHaveReturnedWith([2, 4]), { timeout: 30_000 });
});

test('with checkBounds, a bad index is an error and not a wrong byte', async () => {
  const program = `
    import { Device, Program } from '@strided/cuda';
    import { StridedMemoryView } from '@strided/memoryview';
    const { memoryResource } = new Device();
    const cube = StridedMemoryView.zeros([2, 2, 2], 'int32', { memoryResource });
    const kernel = new Program(${JSON.stringify(source)}, { checkBounds: true }).compile().getKernel('count_threads', ['view<int32, 3>']);
    kernel.launch({ grid: 1, block: 3 }, cube);
    try { cube.toArray(); } catch (error) { console.log(error.code); }`;
  expect(await runSource(program, { env: childEnv })).toBe('ERR_CUDA\n');
});
