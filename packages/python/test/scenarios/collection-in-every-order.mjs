// Five holders of one array go in each of their 120 orders, by collection and by disposal. The
// memory stays right until the last has gone, and is then freed.
import assert from 'node:assert/strict';
import { memoryStats } from '@strided/buffer';
import { StridedMemoryView } from '@strided/memoryview';
import { collect, python } from '../setup.mjs';

const py = python();
py.exec('import weakref, numpy as np');
const np = py.eval('np');
const before = memoryStats();

const READERS = {
  array: (array) => array.item(1),
  view: (view) => view.get(1),
  exported: (array) => array.item(1),
  described: (array) => array.item(1),
  typed: (typed) => typed[1],
};

const permutations = (items) =>
  items.length === 0
    ? [[]]
    : items.flatMap((first) =>
        permutations(items.filter((item) => item !== first)).map((rest) => [first, ...rest]),
      );

function chain(order, disposes, value) {
  const array = np.full(4096, value);
  const view = StridedMemoryView.from(array);
  const [exported, described] = [np.from_dlpack(view), np.asarray(view)];
  const holders = { array, view, exported, described, typed: view.toTypedArray() };
  return { order, disposes, value, holders, alive: py.eval('weakref.ref')(array) };
}

const chains = permutations(Object.keys(READERS)).flatMap((order, index) =>
  [false, true].map((disposes) => chain(order, disposes, index + 0.5)),
);

function drop(step) {
  for (const { order, disposes, holders } of chains) {
    if (disposes) holders[order[step]][Symbol.dispose]?.();
    delete holders[order[step]];
  }
}

function verify() {
  // Whatever was freed too early is now overwritten.
  py.eval('len([np.full(4096, -1.0) for _ in range(500)])');
  for (const { order, value, holders, alive } of chains) {
    const left = Object.entries(holders);
    assert.equal(py.eval('alive() is not None', { alive }), left.length > 0, `${order}`);
    for (const [name, holder] of left) assert.equal(READERS[name](holder), value, `${order}`);
  }
}

for (let step = 0; step < 5; step++) {
  drop(step);
  await collect(py);
  verify();
}
assert.deepEqual(memoryStats(), before);
