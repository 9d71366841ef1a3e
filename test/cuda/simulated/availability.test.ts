import { expect, test } from 'vitest';
import { runSource } from '../../support/child.js';
import { simulatedDriver, simulatedDriverEnv } from '../../support/cuda.mjs';

const imports = `
  import { MemoryBuffer } from '@strided/buffer';
  import * as cuda from '@strided/cuda';
  import { StridedMemoryView } from '@strided/memoryview';
`;

const probe = `${imports}
  const attempts = [
    () => cuda.Device.count(),
    () => new cuda.Device(),
    () => new cuda.Event(),
    () => cuda.Stream.fromHandle(1),
    () => new cuda.DeviceMemoryResource(),
    () => new cuda.PinnedMemoryResource(),
    () => new cuda.ManagedMemoryResource(),
  ];
  const errors = attempts.map((attempt) => {
    try { attempt(); } catch (error) { return error.code + ': ' + error.message; }
  });
  const host = StridedMemoryView.from(Uint8Array.of(1, 2)).copy({ stream: 12345n });
  const bytes = MemoryBuffer.fromHandle(host.ptr, 2).copyTo(new Uint8Array(2));
  console.log(JSON.stringify([cuda.isAvailable(), [...new Set(errors)], [...bytes]]));
`;

test.each([
  // The system's own driver, if it has one, is shown no device.
  [
    'no driver',
    { LD_LIBRARY_PATH: '', CUDA_VISIBLE_DEVICES: '' },
    /libcuda.so.1 did not load|NO_DEVICE/,
  ],
  ["the toolkit's stub", simulatedDriverEnv({ STUB: 1 }), /CUDA_ERROR_STUB_LIBRARY.*library path/],
  ['no device', simulatedDriverEnv({ DEVICES: 0 }), /NO_DEVICE.*; check that nvidia-smi/],
  ['an old driver', simulatedDriverEnv({ VERSION: 11080 }), /CUDA 11.8; install one for 12.0/],
])('with %s, CUDA calls give the reason and the host still works', async (_, env, reason) => {
  const [isAvailable, errors, bytes] = JSON.parse(await runSource(probe, { env }));
  expect([isAvailable, bytes]).toEqual([false, [1, 2]]);
  expect(errors).toEqual([expect.stringMatching(reason)]);
  expect(errors[0]).toMatch(/^ERR_UNAVAILABLE/);
});

test('a host pointer does not initialise CUDA', async () => {
  const source = `${imports}
    import { createRequire } from 'node:module';
    import { driverCallAddon } from './test/support/cuda.mjs';
    const host = StridedMemoryView.zeros([1], 'uint8');
    MemoryBuffer.fromHandle(host.ptr, 1).fill(1);
    const { open, call } = createRequire(import.meta.url)(driverCallAddon());
    open('${simulatedDriver()}/libcuda.so.1');
    const text = Buffer.alloc(4096);
    console.log(text.toString('utf8', 0, call('simReport', text, 4096n)));`;
  const { counts } = JSON.parse(await runSource(source, { env: simulatedDriverEnv() }));
  expect(counts).toEqual({ calls: 1, cuPointerGetAttributes: 1 });
});

test('a device with no pools and no concurrent managed access still copies', async () => {
  const source = `${imports}
    const [near, far] = [0, 1].map((id) => new cuda.Device(id));
    const stream = near.createStream();
    let view = StridedMemoryView.from(Uint8Array.of(1, 2, 3));
    for (const memoryResource of [near.memoryResource, far.memoryResource, new cuda.ManagedMemoryResource()]) {
      const next = view.sliced('::-1').copy({ memoryResource, stream });
      view.close();
      view = next;
    }
    console.log(view.toArray().join());`;
  expect(await runSource(source, { env: simulatedDriverEnv({ BASIC: 1 }) })).toBe('3,2,1\n');
});
