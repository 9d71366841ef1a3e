// The rows of the manual's tables of idioms, each run in NumPy, PyTorch and Strided.
import { StridedMemoryView, startPython } from 'strided';
import { expect, test } from 'vitest';
import { readPage } from './support/manual.js';

const py = startPython();
py.exec(`
  import numpy as np, torch

  def outcome(source, library):
      scope = {"np": np, "torch": torch, "a": library.arange(24, dtype=library.float32).reshape(2, 3, 4)}
      result = exec(source, scope) if " = " in source else eval(source, scope)
      return scope["a"] if result is None else result
`);

function inStrided(source: string) {
  const a = StridedMemoryView.fromTypedArray(Float32Array.from(Array(24).keys()), {
    shape: [2, 3, 4],
  });
  const result = new Function('View', 'a', `return ${source}`)(StridedMemoryView, a);
  return { result, a };
}

/** An array as its dtype, shape and values; anything else as plain data. */
const plain = (value) =>
  value?.__dlpack__ ? StridedMemoryView.from(value).toJSON() : py.toJs(value);

const rows = [
  ...readPage('docs/from-numpy.md').prose.matchAll(/^\| `(.+?)` \| `(.+?)`.* \| `(.+)` \|$/gm),
];

test('the page has its rows', () => expect(rows.length).toBeGreaterThan(30));

test.each(rows.map(([, ...cells]) => cells))('%s', (numpy, torch, strided) => {
  const { result, a } = inStrided(strided);
  const ours = plain(numpy.includes(' = ') ? a : result);
  const outcome = py.eval('outcome');
  expect(plain(outcome(numpy, py.import('numpy')))).toEqual(ours);
  expect(plain(outcome(torch, py.import('torch')))).toEqual(ours);
});
