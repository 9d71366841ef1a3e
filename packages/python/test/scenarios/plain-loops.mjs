// Loops that never let the event loop turn, and release nothing. Each would hold 2.5 GB.
import assert from 'node:assert/strict';
import { StridedMemoryView as View } from '@strided/memoryview';
import { forThisNode } from '../../../../test/support/extra-node.mjs';
import { eachApart, python } from '../setup.mjs';

function staysSmall(source, use) {
  const py = python();
  py.exec('import types, numpy as np\nbig = lambda: np.ones(1 << 20)');
  const make = py.eval(`lambda: ${source}`);
  for (let round = 0; round < 300; round++) use(make());
  const peak = process.resourceUsage().maxRSS / 1000;
  assert.ok(peak < 400, `the peak was ${peak} MB`);
}

const recent = [];

const CASES = {
  'a view of an array': () => staysSmall('big()', (array) => View.from(array)),
  'a view of a slice': () => staysSmall('big()[:1]', (array) => View.from(array)),
  'a capsule': () => staysSmall('big()', (array) => array.__dlpack__()),
  'a typed array': () => staysSmall('big()[:1]', (array) => View.from(array).toTypedArray()),
  'a view in NumPy': () =>
    staysSmall('np.asarray', (asarray) => asarray(View.empty([1 << 20], 'float64').fill(1))),
  'a typed array in NumPy': () =>
    staysSmall('np.asarray', (asarray) => asarray(new Float64Array(1 << 20).fill(1))),
  'objects that hide arrays, and are kept for a while': () =>
    staysSmall(
      'types.SimpleNamespace(hidden=big())',
      (box) => recent.push(box) > 8 && recent.shift(),
    ),
};

// V8 collects the same kind of holder in another case. These differ in how its memory is weighed.
const alike = ['a view of a slice'];
await eachApart(import.meta.url, forThisNode(CASES, alike));
