// Peers, green contexts, and drivers from before CUDA 12.5.
import { Program } from '@strided/cuda';
import { StridedMemoryView } from '@strided/memoryview';
import { expect, onTestFinished, test } from 'vitest';
import { runSource } from '../../support/child.js';
import { simulatedDriverEnv } from '../../support/cuda.mjs';
import { expectError } from '../../support/errors.js';
import {
  call,
  create,
  device,
  eventually,
  inContext,
  lastDevice,
  outside,
  settled,
} from '../harness.js';
import { add, code, source } from '../user-kernels.js';
import { countsDuring, holdWork, report } from './controls.js';

// No pool has been made yet.
process.env.STRIDED_SIM_PEERS = '1';

test("a peer's own work can reach the pool's memory", () => {
  using view = settled([0, 1]);
  inContext(() => call('cuMemsetD32Async', view.ptr, 7, 1, 1), lastDevice);
  lastDevice.synchronize();
  expect(view.toArray()).toEqual([7, 1]);
});

test("work is ordered both ways with a green context's stream", () => {
  const stream = create('cuGreenCtxStreamCreate', 0, 1, 0);
  onTestFinished(() => call('cuStreamDestroy_v2', stream));
  const ptr = outside.zeros(2);
  const inGreen = (use) => {
    call('cuCtxPushCurrent_v2', create('cuCtxFromGreenCtx', greenOf(stream)));
    use();
    create('cuCtxPopCurrent_v2');
  };
  inGreen(() => call('cuMemsetD32Async', ptr, 7, 1, stream));
  using view = StridedMemoryView.from(outside.array(ptr, 2, { stream }));
  using reversed = view.sliced('::-1').copy();
  expect(reversed.toArray()).toEqual([0, 7]);
});

function greenOf(stream) {
  const [context, green] = [new BigUint64Array(1), new BigUint64Array(1)];
  call('cuStreamGetCtx_v2', stream, context, green);
  return green[0];
}

test('an older driver frees after a bare stream too, and says what a green one needs', async () => {
  const program = `
    import { createRequire } from 'node:module';
    import { Device } from '@strided/cuda';
    import { driverCallAddon } from './test/support/cuda.mjs';
    const device = new Device();
    const { open, call } = createRequire(import.meta.url)(driverCallAddon());
    open('libcuda.so.1');
    const [handle, { free }] = [new BigUint64Array(1), device.memoryInfo()];
    call('cuDevicePrimaryCtxRetain', handle, 0n);
    call('cuCtxPushCurrent_v2', handle[0]);
    call('cuStreamCreate', handle, 1n);
    device.memoryResource.allocate(8, { stream: handle[0] }).fill(1).close();
    device.memoryResource.trim();
    console.log(device.memoryInfo().free === free);
    call('cuGreenCtxStreamCreate', handle, 0n, 1n, 0n);
    try { device.memoryResource.allocate(8, { stream: handle[0] }); } catch (error) { console.log(error.message); }`;
  const output = await runSource(program, { env: simulatedDriverEnv({ VERSION: 12040 }) });
  expect(output).toMatch(/^true\na green context's stream needs a driver for CUDA 12.5/);
});

test("a launch runs on its arrays' device, or with none on its stream's", () => {
  using near = settled([1]);
  using far = settled([1], { memoryResource: lastDevice.memoryResource });
  const launch = () => add.launch({ grid: 1, block: 1 }, near, far, near);
  expectError(launch, 'ERR_DEVICE', 'argument 1 is on device 1, but an earlier one is on device 0');
  using stream = lastDevice.createStream();
  const counts = countsDuring(() =>
    code.getKernel('nothing', []).launch({ grid: 1, block: 1, stream }),
  );
  expect([counts.nothing, counts.cuStreamWaitEvent]).toEqual([1, undefined]);
});

test('collected code is unloaded, but not under a kernel that has yet to run', async () => {
  const before = report().live.modules;
  const resume = holdWork();
  (() => new Program(source).compile().getKernel('nothing', []).launch({ grid: 1, block: 1 }))();
  for (let turn = 0; turn < 5; turn++) {
    globalThis.gc();
    await new Promise((resolve) => setTimeout(resolve, 10));
    device.memoryResource.allocate(4).close();
  }
  expect(report().live.modules).toBe(before + 1);
  resume();
  await eventually(() => expect(report().live.modules).toBe(before));
});
