import { matmul, Tensor } from '@huggingface/transformers';
import { fromOrt, toOrt } from '@strided/adapters/onnxruntime';
import { fromTransformers, toTransformers } from '@strided/adapters/transformers';
import { StridedMemoryView } from '@strided/memoryview';
import * as ort from 'onnxruntime-node';
import { describe, expect, test } from 'vitest';
import { expectError } from '../../../test/support/errors.js';
import { identitySession } from './support/identity.mjs';
import { collect, counting } from './support/views.js';

describe('ONNX Runtime', () => {
  test.each([
    ['FLOAT', 'float32', [2, 3]],
    ['FLOAT', 'float32', []],
    ['FLOAT', 'float32', [2, 0]],
    ['FLOAT16', 'float16', [2, 3]],
    ['INT64', 'int64', [2, 3]],
    ['BOOL', 'bool', [2, 3]],
  ])('runs a model on %s (%s) of shape %j', async (type, dtype, shape) => {
    const session = await identitySession(type);
    const view = counting([2, ...shape], dtype).sliced(1);
    const { y } = await session.run({ x: toOrt(view, { copy: false }) });
    const result = fromOrt(y);
    expect([result.dtype.name, result.shape]).toEqual([dtype, shape]);
    expect(result.toArray()).toEqual(view.toArray());
  });

  test('reads an input that was closed mid-run, into an output that outlives the session', async () => {
    const session = await identitySession('FLOAT');
    const view = StridedMemoryView.empty([2 ** 22], 'float32').fill(3);
    const running = session.run({ x: toOrt(view, { copy: false }) });
    view.close();
    globalThis.gc();
    const { y } = await running;
    const result = fromOrt(y);
    y.dispose();
    await session.release();
    await collect();
    expect(result.toTypedArray().every((value) => value === 3)).toBe(true);
  });

  test('reads a SharedArrayBuffer and writes a preallocated output, both in place', async () => {
    const session = await identitySession('FLOAT');
    const input = new Float32Array(new SharedArrayBuffer(16), 4, 3);
    const output = StridedMemoryView.zeros([2, 3], 'float32');
    const x = toOrt(input, { copy: false });
    input.set([1, 2, 3]);
    await session.run({ x }, { y: toOrt(output.sliced(1), { copy: false }) });
    expect(output.toArray().flat()).toEqual([0, 0, 0, 1, 2, 3]);
  });

  test('names why a tensor cannot be viewed', () => {
    expectError(() => fromOrt(new ort.Tensor(['a'])), 'ERR_DTYPE', /string/);
    expectError(
      () => fromOrt(new ort.Tensor('uint4', new Uint8Array(1), [2])),
      'ERR_DTYPE',
      /uint4/,
    );
    const onGpu = ort.Tensor.fromGpuBuffer({}, { dataType: 'float32', dims: [1] });
    expectError(() => fromOrt(onGpu), 'ERR_DEVICE', /getData/);
    const disposed = new ort.Tensor(new Float32Array(1));
    disposed.dispose();
    expectError(() => fromOrt(disposed), 'ERR_CLOSED', /disposed/);
  });
});

describe('transformers.js', () => {
  test('computes on a view through its own runtime', async () => {
    const view = counting([2, 2]);
    const product = await matmul(toTransformers(view), toTransformers(view.permuted([1, 0])));
    expect(fromTransformers(product).toArray().flat()).toEqual([1, 3, 3, 13]);
  });

  test("changes the view's values in place, and never its shape", () => {
    const view = counting([1, 3]);
    expect(toTransformers(view).mul_(2).squeeze_(0).dims).toEqual([3]);
    expect([view.shape, view.toArray()]).toEqual([[1, 3], [[0, 2, 4]]]);
  });

  test('shares one row of a tensor', () => {
    const tensor = new Tensor('int64', [1, 2, 3, 4], [2, 2]);
    fromTransformers(tensor[1]).set([0], 2n ** 62n + 1n);
    expect([...tensor.data]).toEqual([1n, 2n, 2n ** 62n + 1n, 4n]);
  });
});
