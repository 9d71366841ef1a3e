// Recursion through both languages ends in an error, whichever stack fills first, on any thread.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { isMainThread, Worker } from 'node:worker_threads';
import { caught, python, rejection } from '../setup.mjs';

const py = python();
const sys = py.import('sys');
const { call } = py.import('serving');
py.exec(`
  def deep(levels, function):
      return function() if levels == 0 else next(map(deep, [levels - 1], [function]))
`);

function assertOverflow(error) {
  assert.ok(error instanceof RangeError || error.pythonType === 'RecursionError', error);
}

const forever = () => forever() + 1;
const SYNCHRONOUS = {
  mutual: function mutual() {
    return call(mutual);
  },
  'JavaScript alone, under Python': () => call(forever),
  'mostly JavaScript': function mostly(left = 0) {
    return left > 0 ? mostly(left - 1) + 1 : call(mostly, 500);
  },
  'mostly Python': function mostly() {
    return py.eval('deep')(100, mostly);
  },
  "Python, from just short of JavaScript's limit": () => {
    const deep = py.eval('deep');
    (function descend() {
      try {
        descend();
      } catch (error) {
        if (!(error instanceof RangeError)) throw error;
        deep(130, forever);
      }
    })();
  },
};
const asynchronous = () => py.callAsync(call, [asynchronous]);

async function check() {
  for (const limit of [1000, 60, 1_000_000]) {
    sys.setrecursionlimit(limit);
    for (const recurse of Object.values(SYNCHRONOUS)) assertOverflow(caught(recurse));
    assertOverflow(await rejection(asynchronous()));
    assert.equal(
      call(() => 1),
      1,
    );
    assert.equal(await py.callAsync(call, [() => 2]), 2);
  }
}

await check();
if (isMainThread) {
  for (const resourceLimits of [{}, { stackSizeMb: 1 }]) {
    assert.deepEqual(
      await once(new Worker(new URL(import.meta.url), { resourceLimits }), 'exit'),
      [0],
    );
  }
}
