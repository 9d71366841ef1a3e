// A 1080p frame as nested arrays fits the heaps that docs/limits.md says it does.
import assert from 'node:assert/strict';
import { StridedMemoryView as View } from '@strided/memoryview';
import { eachApart, python } from '../setup.mjs';

const SHAPE = [1080, 1920, 3];

await eachApart(
  import.meta.url,
  {
    toArray() {
      assert.deepEqual(View.zeros(SHAPE, 'uint8').fill(7).toArray()[1079][1919], [7, 7, 7]);
    },
    toJs() {
      const py = python();
      const frame = py.import('numpy').full(SHAPE, 7, 'uint8');
      assert.deepEqual(py.toJs(frame)[1079][1919], [7, 7, 7]);
    },
  },
  ['--max-old-space-size=1024'],
);
