// The simulated driver is worth only as much as it catches.
import { MemoryBuffer } from '@strided/buffer';
import { StridedMemoryView } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { runProgram } from '../../support/child.js';
import {
  call,
  childEnv,
  create,
  device,
  inContext,
  lastDevice,
  outside,
  rawCall,
} from '../harness.js';
import { scenarios } from '../ordering-scenarios.js';
import { recover } from './controls.js';

process.env.STRIDED_SIM_QUIET = '1';

describe('with every stream wait removed, this fails', () => {
  test.each(Object.keys(scenarios))('%s', (name) => {
    call('simIgnoreWaits', 1);
    try {
      expect(scenarios[name]).toThrow(/to (deeply equal|be)|ILLEGAL_ADDRESS/);
    } finally {
      call('simIgnoreWaits', 0);
      for (const { id } of [device, lastDevice]) {
        do recover();
        while (inContext(() => rawCall('cuCtxSynchronize'), { id }) !== 0);
      }
    }
  });
});

test('work that nothing has waited for has not run', () => {
  const [ptr, writer] = [outside.zeros(1), outside.stream()];
  outside.write(ptr, 1, 7, writer);
  expect(outside.read(ptr, 1, outside.stream())).toEqual([0]);
  expect(outside.read(ptr, 1, writer)).toEqual([7]);
});

/** Reverses `count` words at `ptr` with a kernel, whether or not they are there. */
function readWithKernel(ptr, count) {
  const memoryResource = { ...device.memoryResource, allocate() {}, deallocate() {} };
  using buffer = MemoryBuffer.fromHandle(ptr, count * 4, { memoryResource });
  using view = StridedMemoryView.fromBuffer(buffer, { dtype: 'uint32' });
  view.sliced('::-1').toTypedArray();
}

test.each([
  [
    'past its allocation',
    () => readWithKernel(outside.zeros(4), 5),
    /freed or was never allocated/,
  ],
  ['on another device', () => readWithKernel(outside.zeros(4, lastDevice), 4), /another device/],
  [
    'after it is freed',
    () => {
      const ptr = inContext(() => create('cuMemAlloc_v2', 16));
      call('cuMemFree_v2', ptr);
      readWithKernel(ptr, 4);
    },
    /freed or was never allocated/,
  ],
])('a kernel that reads memory %s faults', (_, mistake, reason) => {
  expect(mistake).toThrow('CUDA_ERROR_ILLEGAL_ADDRESS');
  expect(recover()).toMatch(reason);
});

test('a call with no context, the wrong context or a dead handle is caught', () => {
  using far = lastDevice.createStream();
  const ptr = outside.zeros(1);
  rawCall('cuMemsetD8Async', ptr, 0, 1, 1);
  expect(recover()).toMatch('no current context');
  inContext(() => rawCall('cuMemsetD8Async', ptr, 0, 1, far.handle));
  expect(recover()).toMatch('context differs');
  const { handle } = far;
  far.close();
  rawCall('cuStreamSynchronize', handle);
  expect(recover()).toMatch('not alive');
});

test('the host cannot read device memory', async () => {
  const source = `
    import { Device } from '@strided/cuda';
    import { StridedMemoryView } from '@strided/memoryview';
    const { handle } = new Device().memoryResource.allocate(4);
    const dict = { shape: [4], typestr: '|u1', data: [handle, false], version: 3 };
    StridedMemoryView.fromArrayInterface({ __array_interface__: dict }).toArray();`;
  const args = [
    '-c',
    'ulimit -c 0; exec "$@"',
    'sh',
    process.execPath,
    '--input-type=module',
    '-e',
    source,
  ];
  expect(await runProgram('sh', args, { env: childEnv })).toMatchObject({ signal: 'SIGSEGV' });
});
