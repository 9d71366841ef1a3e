// On a heap far smaller than V8's young generation, growing input ends in a refusal, not an abort.
import assert from 'node:assert/strict';
import { StridedMemoryView as View } from '@strided/memoryview';
import { eachApart, gc, python } from '../setup.mjs';

function growUntilRefused(build) {
  let count = 1000;
  assert.throws(
    () => {
      for (; ; count = Math.floor(count * 1.3)) {
        gc();
        build(count);
      }
    },
    { code: 'ERR_OUT_OF_MEMORY' },
  );
  assert.ok(count > 5000, `${build} was refused at ${count}`);
}

await eachApart(
  import.meta.url,
  {
    toArray: () => growUntilRefused((count) => View.zeros([count, 1], 'uint64').toArray()),
    toJs() {
      const py = python();
      growUntilRefused((count) => py.toJs(py.eval(`[{i: i} for i in range(${count})]`)));
    },
    arguments() {
      const length = python().eval('len');
      growUntilRefused((count) => length(Array(count).fill([0.5])));
    },
  },
  ['--max-old-space-size=20'],
);
