// Calls that are aborted behind one that never ends leave nothing in the queue.
import assert from 'node:assert/strict';
import { backend } from '@strided/buffer/internal/backend';
import { collect, python } from '../setup.mjs';

const py = python();
const gate = py.import('threading').Event();
const blocked = py.callAsync(gate.wait);

async function abandon(count) {
  for (let done = 0; done < count; done += 1000) {
    const stop = new AbortController();
    const calls = Array.from({ length: 1000 }, () => py.callAsync(gate.clear, [], stop));
    stop.abort('why');
    await Promise.allSettled(calls);
    await new Promise(setImmediate);
  }
  await collect(py);
  return backend().collector.mallocBytes();
}

const before = await abandon(10_000);
const grown = (await abandon(100_000)) - before;
gate.set();
await blocked;
assert.ok(grown < 8e6, `malloc has ${grown} more bytes in use`);
