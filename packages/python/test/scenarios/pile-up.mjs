// Loops that yield, and drop large things with no close(). Each would hold over a gigabyte.
import assert from 'node:assert/strict';
import { setTimeout as sleep, setImmediate as turn } from 'node:timers/promises';
import { memoryStats } from '@strided/buffer';
import { toCapsule } from '@strided/dlpack';
import { StridedMemoryView as View } from '@strided/memoryview';
import { forThisNode } from '../../../../test/support/extra-node.mjs';
import { eachApart, megabytes, python } from '../setup.mjs';

async function staysSmall(count, drop) {
  for (let round = 0; round < count; round++) {
    await drop();
    await turn();
    assert.ok(megabytes() < 500, `it reached ${megabytes()} MB after ${round} rounds`);
  }
}

/** Makes something from one row of a new block, and closes the block. */
const ofRow =
  (make, rows = 1024) =>
  () => {
    const block = View.empty([rows, 4096], 'uint8').fill(1);
    make(block.sliced(0));
    block.close();
  };

function ofPython(source, use = () => {}) {
  const py = python();
  py.exec('import types, numpy as np, pyarrow.compute as pc\nbig = lambda: np.ones(1 << 20)');
  const make = py.eval(`lambda: ${source}`);
  return staysSmall(600, () => use(make(), py));
}

/** Leaves only what `make` gives to hold the object. */
const releasing = (make) => (object, py) => {
  make(object);
  py.release(object);
};

function arrayOf(object) {
  const view = View.from(object);
  view.toTypedArray({ copy: false });
  view.close();
}

const CASES = {
  "a row's typed array": () =>
    staysSmall(
      1000,
      ofRow((row) => row.toTypedArray()),
    ),
  "a row's owner": () =>
    staysSmall(
      1000,
      ofRow((row) => row.retain()),
    ),
  "a row's capsule": () => staysSmall(100, ofRow(toCapsule, 8192)),
  "an import of a row's capsule": () =>
    staysSmall(
      1000,
      ofRow((row) => View.from(toCapsule(row))),
    ),
  'a row in NumPy': () => staysSmall(1000, ofRow(python().import('numpy').from_dlpack)),
  'an object that holds an array': () => ofPython('types.SimpleNamespace(hidden=big())'),
  'a closure that holds one': () => ofPython('(lambda held: lambda: held)(big())'),
  'an object, while the program keeps so much else that collections are slow'() {
    const kept = [];
    return ofPython('types.SimpleNamespace(hidden=big())', () => {
      kept.push(Array.from({ length: 2000 }, (_, at) => ({ at })));
    });
  },
  'a method of an object': () =>
    ofPython('types.SimpleNamespace(hidden=big())', (box) => box.__repr__),
  'a Python capsule': () => ofPython('big().__dlpack__()'),
  "a NumPy slice's view": () => ofPython('big()[:1]', releasing(View.from)),
  "an Arrow slice's view": () => ofPython('pc.negate(big()).slice(0, 1)', releasing(View.from)),
  "a NumPy slice's capsule": () => ofPython('big()[:1]', releasing(toCapsule)),
  "a NumPy slice's typed array": () => ofPython('big()[:1]', releasing(arrayOf)),
  'a result of callAsync'() {
    const py = python();
    const make = py.eval('lambda: __import__("types").SimpleNamespace(hidden=b"x" * (8 << 20))');
    return staysSmall(600, () => py.callAsync(make));
  },

  async 'what one job drops is freed once the loop turns'() {
    const np = python().import('numpy');
    const drop = () => {
      for (let count = 0; count < 40; count++) View.from(np.ones(8 << 20));
    };
    drop();
    for (let tries = 0; tries < 200 && megabytes() > 500; tries++) await sleep(20);
    assert.ok(megabytes() < 500 && memoryStats().allocations < 5, `${megabytes()} MB are held`);
  },

  async 'a block counts once, however many rows of it are held'() {
    const block = View.empty([4096, 65536], 'uint8');
    await turn();
    const before = process.memoryUsage().external;
    const held = Array.from({ length: 20 }, (_, at) => [
      block.sliced(at).toTypedArray(),
      block.sliced(at).retain(),
    ]);
    await turn();
    assert.ok(
      process.memoryUsage().external - before < 2 ** 24,
      `${held.length} rows count in full`,
    );
  },
};

// V8 collects the same kind of holder in another case. These differ in how its memory is weighed.
const alike = [
  "an import of a row's capsule",
  'a closure that holds one',
  "an Arrow slice's view",
  "a NumPy slice's capsule",
  "a NumPy slice's typed array",
];
await eachApart(import.meta.url, forThisNode(CASES, alike));
