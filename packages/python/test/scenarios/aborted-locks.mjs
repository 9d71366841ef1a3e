// No abort lands in the standard library's locking code, and one wakes a thread that waits in there.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { abortLoops } from '../locks.mjs';
import { python, rejection, until } from '../setup.mjs';

const py = python();
await abortLoops(py, 2000);

py.exec(`
  import concurrent.futures, queue, threading
  shared, simple, log = queue.Queue(), queue.SimpleQueue(), []
  def wait(function):
      try:
          log.append('waiting')
          function()
          log.append('went on')
      except BaseException as error:
          log.append(type(error).__name__)
`);
for (const source of [
  'shared.get',
  'lambda: shared.get(timeout=1000)',
  'threading.Event().wait',
  'threading.Semaphore(0).acquire',
  'threading.Barrier(2).wait',
  'concurrent.futures.Future().result',
]) {
  const stop = new AbortController();
  py.exec('log.clear()');
  const waiting = rejection(py.callAsync(py.eval('wait'), [py.eval(source)], stop));
  await until(py, 'log');
  await sleep(5);
  stop.abort();
  await Promise.all([waiting, py.callAsync(py.eval('int'))]);
  assert.deepEqual(py.toJs(py.eval('log')), ['waiting', 'Aborted'], source);
}
assert.equal(await py.callAsync(py.import('sys').getprofile), null);

async function abortedStep(source) {
  const stop = new AbortController();
  const step = rejection(py.iterate(py.eval(`iter(${source}, None)`), stop).next());
  await sleep(2);
  stop.abort('why');
  assert.equal(await step, 'why');
}

// Iterations that wait on a queue give their threads back, and take no item with them.
const threads = () => readdirSync('/proc/self/task').length;
const before = threads();
for (let count = 0; count < 300; count++) await abortedStep('shared.get');
while (threads() > before + 1) await sleep(10);
assert.equal(py.eval('shared.put(1) or shared.get(timeout=10)'), 1);

// A wait in native code cannot be woken, so only so many are left behind.
for (let count = 0; count < 300; count++) await abortedStep('simple.get');
assert.ok(threads() <= before + 70, `${threads() - before} threads`);
const refusal = await rejection(py.iterate([1]).next());
assert.match(`${refusal.code} ${refusal.message}`, /^ERR_UNAVAILABLE \d+ aborted iterations/);
py.exec('for _ in range(300): simple.put(0)');
assert.equal((await py.iterate([1]).next()).value, 1);
