// A coroutine is a thenable, and on an asyncio loop a callback's promise is an awaitable.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { python, rejection, until } from '../setup.mjs';

const py = python();
const serving = py.import('serving');
py.exec(`
  import asyncio, contextlib
  async def fetch_rows(count=2):
      await asyncio.sleep(0.001)
      return [1 / count] * count
  async def later(awaitable):
      await asyncio.sleep(0.001)
      return await awaitable
  async def twice(awaitable):
      return [await awaitable, *await asyncio.gather(asyncio.create_task(awaitable), awaitable)]
`);
const [asyncio, fetchRows] = py.eval('asyncio, fetch_rows');

assert.deepEqual(py.toJs(await fetchRows()), [0.5, 0.5]);
assert.deepEqual(py.toJs(await py.callAsync(fetchRows, [1])), [1]);
const rows = fetchRows(4);
assert.deepEqual([(await rows).length, await rows.then((all) => all[0])], [4, 0.25]);
assert.equal(await fetchRows(0).catch((error) => error.pythonType), 'ZeroDivisionError');
assert.equal((await Promise.all([fetchRows(), fetchRows().finally(() => {})])).length, 2);

// A signal reaches the coroutine that a call gave.
const [log, stop] = [py.eval('[]'), new AbortController()];
const sleeping = py.callAsync(serving.sleep, [log], stop);
await until(py, 'log', { log });
stop.abort('why');
assert.equal(await rejection(sleeping), 'why');
await until(py, 'log[-1] == "CancelledError"', { log });

// `with` waits for one.
const logged = py.eval('contextlib.contextmanager(lambda log: (yield) or log.append("exit"))');
await py.with(logged(log), () => serving.acall(log.append, 'body'));
assert.deepEqual(py.toJs(log['-2:']), ['body', 'exit']);

const LOOPS = {
  ours: (main, f) => main(f),
  "the program's": (main, f) => py.callAsync(py.eval('lambda m, f: asyncio.run(m(f))'), [main, f]),
};
const FUNCTIONS = {
  async: async (x) => sleep(5, 2 * x),
  'giving a promise': (x) => sleep(5, 2 * x),
};
for (const [body, expected] of [
  ['await f(1)', 2],
  ['await asyncio.gather(f(1), f(2))', [2, 4]],
  ['await asyncio.wait_for(f(1), 5)', 2],
  ['await later(f(1))', 2],
  ['await asyncio.create_task(f(1))', 2],
  ['await twice(f(1))', [2, 2, 2]],
  ['[await p for p in list(map(f, [1, 2]))]', [2, 4]],
]) {
  py.exec(`async def main(f): return ${body}`);
  for (const [loop, run] of Object.entries(LOOPS)) {
    for (const [kind, f] of Object.entries(FUNCTIONS)) {
      assert.deepEqual(
        py.toJs(await run(py.eval('main'), f)),
        expected,
        `${body}, ${loop}, ${kind}`,
      );
    }
  }
}

// Promises overlap, a timeout ends the wait, and a plain function gives its value.
py.exec('async def main(f): return await asyncio.gather(f(), f())');
let resolve;
const both = new Promise((given) => {
  resolve = given;
});
let arrived = 0;
const meet = () => {
  if (++arrived === 2) resolve('met');
  return both;
};
assert.deepEqual(py.toJs(await py.eval('main')(meet)), ['met', 'met']);
py.exec('async def main(f): return await asyncio.wait_for(f(), 0.01)');
const late = await rejection(py.eval('main')(() => new Promise(() => {})));
assert.match(late.pythonType, /TimeoutError/);
py.exec('async def main(f): return f(1) + 1');
assert.equal(await py.eval('main')((x) => x), 2);

// A callback may await a coroutine, on the loop that awaits the callback.
assert.equal(await serving.await_call(() => asyncio.sleep(0, 'inner').then(String)), 'inner');
