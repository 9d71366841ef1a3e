import { ManagedMemoryResource } from '@strided/cuda';
import { StridedMemoryView as View } from '@strided/memoryview';
import { beforeAll, expect, test } from 'vitest';
import { runScenario } from '../../support/child.js';
import { expectError } from '../../support/errors.js';
import { device, pinned, settled } from '../harness.js';
import { testResults } from './results.js';
import { describeLibrary, py } from './support.js';

const listOf = (expression, names) => py.toJs(py.eval(`${expression}.tolist()`, names));

describeLibrary('PyTorch', () => {
  beforeAll(() => {
    py.exec(`
      import time, torch
      side, ones, held = torch.cuda.Stream(), torch.ones(4, device='cuda'), []

      def keep_busy():
          with torch.cuda.stream(side):
              torch.cuda._sleep(1_000_000_000)

      def captured():
          graph = torch.cuda.CUDAGraph()
          with torch.cuda.graph(graph):
              result = ones + 1
              held.clear()
              time.sleep(0.3)
              result = result * 2
          graph.replay()
          return result
    `);
  });

  testResults(py, 'torch', 'xp.from_numpy(a).cuda()');

  test('a kernel works in place on a transposed tensor', async () => {
    const { scale } = await import('../user-kernels.js');
    const matrix = py.eval('torch.arange(6., device="cuda").reshape(2, 3)');
    scale.launch({ grid: 1, block: 6 }, py.eval('matrix[:, ::2].T', { matrix }), 10);
    expect(listOf('matrix.flatten()', { matrix })).toEqual([0, 1, 20, 30, 4, 50]);
  });

  test.each([
    ['gpu-kernel', "in place; equals PyTorch's own: true"],
    ['gpu-pytorch', "on cuda\nshares Strided's memory: true; equals PyTorch's own: true"],
  ])('the example %s runs', async (name, verdict) => {
    expect(await runScenario(`examples/${name}/main.mjs`)).toMatch(verdict);
  });

  test('a reversed view is refused by the CUDA interface and by DLPack, unless a copy is asked for', () => {
    using view = settled([1, 2]);
    const v = view.view({ dtype: 'int32' }).sliced('::-1');
    expectError(() => py.eval('torch.as_tensor(v, device="cuda")', { v }), 'ERR_PYTHON');
    expectError(() => py.eval('torch.from_dlpack(v)', { v }), 'ERR_PYTHON', 'negative strides');
    expect(listOf('torch.from_dlpack(v, copy=True)', { v })).toEqual([2, 1]);
  });

  test.each([
    ['pinned', 1, pinned],
    ['managed', 1, new ManagedMemoryResource()],
    ['managed', 2, new ManagedMemoryResource()],
  ])('%s memory is shared as a tensor of device type %i', (_, type, memoryResource) => {
    using v = settled([1, 2], { memoryResource, dtype: 'int32' });
    const tensor = py.eval('torch.from_dlpack(v.__dlpack__(dl_device=(kind, 0)))', {
      v,
      kind: type,
    });
    expect([BigInt(tensor.data_ptr()), listOf('tensor', { tensor })]).toEqual([v.ptr, [1, 2]]);
  });

  test('a pinned tensor goes to the device and back', () => {
    using host = View.from(py.eval('torch.arange(1 << 22, dtype=torch.int32).pin_memory()'));
    using onDevice = host.copy({ memoryResource: device.memoryResource });
    host.fill(0);
    host.copyFrom(onDevice);
    expect([host.get(1), host.get(-1)]).toEqual([1, 2 ** 22 - 1]);
  });

  test.each([
    ['pinned', pinned],
    ['managed', new ManagedMemoryResource()],
  ])('closing %s memory does not wait for an unrelated kernel', (_, memoryResource) => {
    const view = View.empty([2 ** 22], 'uint8', { memoryResource });
    py.exec('keep_busy()');
    view.close();
    expect(py.eval('side.query()')).toBe(false);
  });

  test('a graph is captured just after many views are closed', () => {
    const views = py.with(py.eval('torch.cuda.stream(side)'), () =>
      Array.from({ length: 500 }, () => View.from(py.eval('ones.clone()'))),
    );
    py.exec('keep_busy()');
    for (const view of views) view.close();
    expect(listOf('captured()')).toEqual([4, 4, 4, 4]);
  });

  test("a graph is captured while a tensor of Strided's memory is dropped", () => {
    const view = settled([1], { dtype: 'int32' });
    py.with(py.eval('torch.cuda.stream(side)'), () =>
      py.eval('held.append(torch.from_dlpack(view))', { view }),
    );
    view.close();
    expect(listOf('captured()')).toEqual([4, 4, 4, 4]);
  });
});
