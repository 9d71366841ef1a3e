import { StridedMemoryView } from '@strided/memoryview';
import { expect, test } from 'vitest';
import { runSource } from '../../../test/support/child.js';
import { python } from './setup.mjs';

const py = python();
const torch = py.import('torch');
py.exec(`
  import warnings, torch
  warnings.simplefilter('ignore')
  class Subclass(torch.Tensor):
      @classmethod
      def __torch_function__(cls, function, types, args=(), kwargs=None):
          return super().__torch_function__(function, types, args, kwargs)
  z = torch.tensor([1 + 2j])
`);

test.each([
  ['torch.ones(2, requires_grad=True)', 'detach()'],
  ['torch.nn.Parameter(torch.ones(2, dtype=torch.bfloat16))', 'detach()'],
  ['torch.ones(2).to(torch.float8_e5m2).requires_grad_()', 'detach()'],
  ['z.conj()', 'resolve_conj()'],
  ['z.conj().imag', 'resolve_neg()'],
  ['torch._neg_view(torch.arange(2))', 'resolve_neg()'],
  ['z.conj().imag.as_subclass(Subclass)', 'resolve_neg()'],
  ['torch.eye(2).to_sparse()', 'to_dense()'],
  ['torch.eye(2).to_sparse_csr()', 'to_dense()'],
  ['torch.nested.nested_tensor([torch.ones(1), torch.ones(2)])', 'unbind()'],
  ['torch.ones(2, device="meta")', 'no memory'],
  ['torch._efficientzerotensor(4)[1:]', 'no memory'],
])('%s is refused on every path, naming %s', (source, remedy) => {
  const tensor = py.eval(source);
  expect(() => StridedMemoryView.from(tensor)).toThrow(remedy);
  expect(() => tensor.__dlpack__()).toThrow(remedy);
  expect(() => StridedMemoryView.fromCudaArrayInterface(tensor)).toThrow(remedy);
});

test.each([
  ['z.conj().imag.resolve_neg()', [-2]],
  ['torch.nn.Parameter(torch.ones(1), requires_grad=False)', [1]],
  ['torch.ones(1).as_subclass(Subclass)', [1]],
])('%s imports', (source, values) => {
  using view = StridedMemoryView.from(py.eval(source));
  expect(view.toArray()).toEqual(values);
});

test('a tensor is imported by the exchange table, without running __dlpack__', () => {
  const tensor = torch.arange(2);
  tensor.__dlpack__ = null;
  using view = StridedMemoryView.from(tensor);
  expect(view.ptr).toBe(BigInt(tensor.data_ptr()));
});

test('packed float4 crosses both ways as a vector type', () => {
  const tensor = py.eval('torch.tensor([0x21], dtype=torch.uint8).view(torch.float4_e2m1fn_x2)');
  using view = StridedMemoryView.from(tensor);
  expect([view.dtype.name, view.itemsize]).toEqual(['float4_e2m1fn_x2', 1]);
  expect(`${torch.from_dlpack(view).dtype}`).toBe('torch.float4_e2m1fn_x2');
});

test('no_grad holds inside with, but not on the thread of callAsync', async () => {
  const isEnabled = torch.is_grad_enabled;
  const inside = await py.with(torch.no_grad(), async () => [
    isEnabled(),
    await py.callAsync(isEnabled),
  ]);
  expect([...inside, isEnabled()]).toEqual([false, true, true]);
});

test('a model runs asynchronously on a view', async () => {
  const input = torch.from_dlpack(StridedMemoryView.fromTypedArray(Float32Array.of(-1, 2)));
  using output = StridedMemoryView.from(await py.callAsync(torch.nn.ReLU(), [input]));
  expect(output.toArray()).toEqual([0, 2]);
});

test("PyTorch, which drops the GIL to free a tensor, can free Python's own bytes", () => {
  const bytes = py.eval('bytearray(8)');
  const view = StridedMemoryView.from(bytes);
  const tensor = torch.from_dlpack(view);
  view.close();
  expect(() => bytes.clear()).toThrow(/BufferError/);
  py.release(tensor);
  expect(bytes.clear()).toBe(null);
});

test('the process exits cleanly with tensors live on both sides, and a model running', async () => {
  const output = await runSource(`
    import { StridedMemoryView } from '@strided/memoryview';
    import { python } from ${JSON.stringify(new URL('setup.mjs', import.meta.url))};
    const py = python();
    py.exec('import atexit, torch\\ndef run(x):\\n  while True: x @ x');
    py.exec('atexit.register(print, "atexit")');
    const input = py.eval('torch.from_dlpack')(StridedMemoryView.zeros([256, 256], 'float32'));
    globalThis.live = [input, input.sum()].map((tensor) => StridedMemoryView.from(tensor));
    py.callAsync(py.eval('run'), [input]);
    setTimeout(() => process.exit(0), 100);
  `);
  expect(output).toBe('atexit\n');
});
