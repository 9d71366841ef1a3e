// Pillow stores true as the byte 255, and a framework that sums its booleans must still count ones.
import assert from 'node:assert/strict';
import { toNdarray } from '@strided/adapters/ndarray';
import { toOrt } from '@strided/adapters/onnxruntime';
import { toStdlib } from '@strided/adapters/stdlib';
import { toTfjs } from '@strided/adapters/tfjs';
import { toTransformers } from '@strided/adapters/transformers';
import { toZarrita } from '@strided/adapters/zarrita';
import { StridedMemoryView } from '@strided/memoryview';
import '@tensorflow/tfjs-backend-cpu';
import { python } from '../../../python/test/setup.mjs';

const bytesOf = ({ buffer, byteOffset, byteLength }) =>
  new Uint8Array(buffer, byteOffset, byteLength);

/** The bytes that each framework is given. */
const ADAPTERS = [
  (...given) => toTfjs(...given).dataSync(),
  (...given) => toOrt(...given).data,
  (...given) => toTransformers(...given).data,
  (...given) => toNdarray(...given).data,
  (...given) => bytesOf(toStdlib(...given).data),
  (...given) => bytesOf(toZarrita(...given).data),
];

export function checkBooleans() {
  const image = python().import('PIL.Image').new('1', [3, 2], 1);
  const booleans = (bytes) => StridedMemoryView.fromTypedArray(bytes, { dtype: 'bool' });
  for (const given of ADAPTERS) {
    for (const copy of [undefined, true]) {
      assert.deepEqual([...given(image, { copy })], [1, 1, 1, 1, 1, 1]);
    }
    // The odd byte comes before, within and after the aligned words.
    for (let at = 0; at < 10; at++) {
      const bytes = new Uint8Array(11).subarray(1);
      const expected = [...bytes].with(at, 1);
      bytes[at] = 2;
      assert.deepEqual([...given(booleans(bytes))], expected);
      assert.deepEqual([...given(booleans(bytes).sliced('::-1'))], expected.toReversed());
      assert.throws(() => given(booleans(bytes), { copy: false }), /other than 0 and 1/);
      assert.equal(bytes[at], 2);
    }
  }
  const gapped = Uint8Array.of(1, 255, 0);
  assert.equal(
    toNdarray(booleans(gapped).sliced('::2'), { copy: false }).data.buffer,
    gapped.buffer,
  );
}
