// Loads the driver for a test file, and plays the part of another library that shares the GPU.
// The driver is the simulated one, unless `npm run test:gpu` has set STRIDED_TEST_DRIVER.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Device, PinnedMemoryResource } from '@strided/cuda';
import { StridedMemoryView } from '@strided/memoryview';
import { afterEach, expect, onTestFinished, vi } from 'vitest';
import { driverCallAddon, simulatedDriver, simulatedDriverEnv } from '../support/cuda.mjs';

const useInstalled = process.env.STRIDED_TEST_DRIVER === 'installed';
const addon = createRequire(import.meta.url)(driverCallAddon());

// Once a library of this name is loaded, the system's loader gives it to all who ask.
addon.open(useInstalled ? 'libcuda.so.1' : join(simulatedDriver(), 'libcuda.so.1'));

/** The environment that gives a child process the same driver. */
export const childEnv = useInstalled ? process.env : simulatedDriverEnv();

export const device = new Device(0);
/** Another device, where there is one. */
export const lastDevice = new Device(Device.count() - 1);
export const isSimulated = device.name.startsWith('Simulated');
export const pinned = new PinnedMemoryResource();

/** Calls a function of the driver, and returns its status. */
export function rawCall(name, ...args) {
  const word = (arg) => (typeof arg === 'number' ? BigInt(arg) : arg);
  const bytes = (arg) => (typeof arg === 'string' ? Buffer.from(`${arg}\0`) : arg);
  return addon.call(name, ...args.map(word).map(bytes));
}

export function call(name, ...args) {
  expect(rawCall(name, ...args), name).toBe(0);
}

/** Calls a function whose first argument receives a handle. */
export function create(name, ...args) {
  const out = new BigUint64Array(1);
  call(name, out, ...args);
  return out[0];
}

export const currentContext = () => create('cuCtxGetCurrent');

/** Runs `use` with a device's primary context current. */
export function inContext(use, on = device) {
  call('cuCtxPushCurrent_v2', create('cuDevicePrimaryCtxRetain', on.id));
  try {
    return use();
  } finally {
    create('cuCtxPopCurrent_v2');
  }
}

/** The text that one of the simulated driver's controls writes. */
export function textOf(control) {
  const text = Buffer.alloc(1 << 16);
  return text.toString('utf8', 0, rawCall(control, text, text.length));
}

const handleOf = (stream) => stream.handle ?? stream;

// A real GPU is fast, so it takes tens of milliseconds of work to keep a stream behind the test.
const [BALLAST_BYTES, BALLAST_PASSES] = isSimulated ? [4, 1] : [256 << 20, 400];
const ballast = inContext(() => create('cuMemAlloc_v2', BALLAST_BYTES));
const inbox = StridedMemoryView.empty([1024], 'uint32', { memoryResource: pinned });
const inboxValues = inbox.toTypedArray({ copy: false });

/** Another library on device 0. It waits for nothing unless it says so. */
export const outside = {
  /** A stream that lasts until the test ends. */
  stream() {
    const handle = inContext(() => create('cuStreamCreate', 1));
    onTestFinished(() => call('cuStreamDestroy_v2', handle));
    return handle;
  },

  /** `count` uint32 zeros, which last until the test ends. */
  zeros(count, on = device) {
    const ptr = inContext(() => create('cuMemAlloc_v2', count * 4), on);
    inContext(() => call('cuMemsetD32Async', ptr, 0, count, 1), on);
    on.synchronize();
    onTestFinished(() => inContext(() => call('cuMemFree_v2', ptr), on));
    return ptr;
  },

  /** Holds back whatever is queued on `stream` next. */
  stall(stream) {
    inContext(() => {
      for (let pass = 0; pass < BALLAST_PASSES; pass++) {
        call('cuMemsetD8Async', ballast, 0, BALLAST_BYTES, handleOf(stream));
      }
    });
  },

  write(ptr, count, value, stream) {
    inContext(() => call('cuMemsetD32Async', ptr, value, count, handleOf(stream)));
  },

  writeLate(ptr, count, value, stream) {
    this.stall(stream);
    this.write(ptr, count, value, stream);
  },

  synchronize(stream) {
    inContext(() => call('cuStreamSynchronize', handleOf(stream)));
  },

  /** Queues a read. The function that it returns waits for `stream` alone, and gives the values. */
  startReading(ptr, count, stream) {
    inContext(() => call('cuMemcpyDtoHAsync_v2', inbox.ptr, ptr, count * 4, handleOf(stream)));
    return () => {
      this.synchronize(stream);
      return [...inboxValues.subarray(0, count)];
    };
  },

  read(ptr, count, stream) {
    return this.startReading(ptr, count, stream)();
  },

  /** An object that shows uint32 memory by the CUDA Array Interface. */
  array(ptr, count, fields = {}) {
    const dict = { shape: [count], typestr: '<u4', data: [ptr, false], version: 3, ...fields };
    return { __cuda_array_interface__: dict };
  },
};

/** A copy of `values` as uint32, with nothing pending on it. */
export function settled(values, options = {}) {
  using source = StridedMemoryView.from(Uint32Array.from(values));
  return source.copy({ memoryResource: device.memoryResource, ...options });
}

/** Retries `check` while background threads and the collector do their work. */
export function eventually(check) {
  const attempt = () => {
    globalThis.gc();
    device.synchronize();
    lastDevice.synchronize();
    return check();
  };
  return vi.waitFor(attempt, { timeout: 30_000, interval: 5 });
}

afterEach(() => {
  // This waits for background frees too, whose waits would run the next test's work for it.
  device.memoryResource.trim();
  lastDevice.synchronize();
  if (isSimulated) expect(textOf('simTakeViolations')).toBe('');
});
