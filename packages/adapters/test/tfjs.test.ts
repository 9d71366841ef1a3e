import { fromTfjs, toTfjs } from '@strided/adapters/tfjs';
import type { StridedMemoryView } from '@strided/memoryview';
import { MathBackendCPU } from '@tensorflow/tfjs-backend-cpu';
import * as tf from '@tensorflow/tfjs-core';
import { expect, onTestFinished, test } from 'vitest';
import { expectError } from '../../../test/support/errors.js';
import { counting } from './support/views.js';

tf.env().set('PROD', true);

test('a view made inside tidy() outlives it', () => {
  let sums: StridedMemoryView;
  tf.tidy(() => {
    sums = fromTfjs(tf.sum(toTfjs(counting([2, 3])), 1), { copy: false });
  });
  expect(sums.toArray()).toEqual([3, 12]);
});

test('a slice, a cast and a comparison are viewed with their own values', () => {
  const tensor = toTfjs(counting([3, 2]));
  expect(fromTfjs(tf.slice(tensor, 2)).toArray()).toEqual([[4, 5]]);
  expect(fromTfjs(tf.cast(tensor, 'int32')).toArray().flat()).toEqual([0, 1, 2, 3, 4, 5]);
  expect(fromTfjs(tf.greater(tensor, 2)).toArray()[1]).toEqual([false, true]);
  expect(fromTfjs(tf.cast(tf.greater(tensor, 2), 'int32')).toArray()[1]).toEqual([0, 1]);
});

test('a tensor that a cast has only relabelled is converted, and never read as raw bits', () => {
  const relabelled = tf.cast(tf.cast(tf.tensor([0, 1], [2], 'bool'), 'int32'), 'float32');
  expect(fromTfjs(relabelled).toArray()).toEqual([0, 1]);
  expectError(() => fromTfjs(relabelled, { copy: false }), 'ERR_DTYPE', /as a Uint8Array/);
  const floats = fromTfjs(tf.cast(tf.tensor([-1, 7], [2], 'int32'), 'float32'));
  expect([floats.dtype.name, floats.toArray()]).toEqual(['float32', [-1, 7]]);
});

test('narrow dtypes widen with their extremes intact', () => {
  const widened = [toTfjs(Uint16Array.of(0, 65535)), toTfjs(Int8Array.of(-128, 127))];
  expect(widened.map((tensor) => tensor.dtype)).toEqual(['int32', 'int32']);
  expect(widened.flatMap((tensor) => tensor.arraySync())).toEqual([0, 65535, -128, 127]);
});

test('complex numbers keep both parts, and leave no tensor behind', () => {
  const before = tf.memory().numTensors;
  const pairs = counting([2, 4]).view({ dtype: 'complex64' }).permuted([1, 0]);
  const tensor = toTfjs(pairs);
  expect(tf.memory().numTensors).toBe(before + 1);
  expect(tf.imag(tensor).arraySync().flat()).toEqual([1, 5, 3, 7]);
  expect(fromTfjs(tensor).toArray()).toEqual(pairs.toArray());
});

test('on a backend other than cpu, both directions copy', async () => {
  tf.registerBackend('other', () => new MathBackendCPU());
  await tf.setBackend('other');
  onTestFinished(() => tf.setBackend('cpu'));
  const view = counting([2]);
  const tensor = toTfjs(view);
  view.fill(8);
  expectError(() => fromTfjs(tensor).fill(9), 'ERR_READONLY');
  fromTfjs(tensor, { copy: true }).fill(9);
  expect(tensor.arraySync()).toEqual([0, 1]);
  expectError(() => toTfjs(view, { copy: false }), 'ERR_DEVICE', /other backend/);
  expectError(() => fromTfjs(tensor, { copy: false }), 'ERR_DEVICE', /other backend/);
});

test('strings and disposed tensors are refused', () => {
  expectError(() => fromTfjs(tf.tensor(['a'])), 'ERR_DTYPE', /strings/);
  const tensor = tf.scalar(1);
  tensor.dispose();
  expectError(() => fromTfjs(tensor), 'ERR_CLOSED', /disposed/);
});
