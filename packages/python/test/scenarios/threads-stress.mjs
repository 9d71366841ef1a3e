// Seeded trees of callbacks, async calls, coroutines, iterations, errors and aborts, on the main
// thread and in workers that are terminated. `node threads-stress.mjs [seed] [rounds]`
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { memoryStats } from '@strided/buffer';
import { StridedMemoryView } from '@strided/memoryview';
import { collect, python } from '../setup.mjs';

const py = python();
const serving = py.import('serving');
py.exec(`
  def mapped(function, view):
      for _ in range(2):
          yield function() * int(view[0])
  async def amapped(function, view):
      for _ in range(2):
          yield await function() * int(view[0])
`);
const [mapped, amapped] = [py.eval('mapped'), py.eval('amapped')];
const executor = py.executor({ threads: 3 });

let state = workerData ?? Number(process.argv[2] ?? 1);
function below(count) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * count);
}

async function firstOf(generator, inner, options) {
  const view = StridedMemoryView.zeros([4], 'int32').fill(1);
  const iterable = generator(inner, view);
  view.close();
  for await (const item of py.iterate(iterable, options)) return item;
}

/** Each gives what `inner` gives, by way of Python. */
const ROUTES = [
  (inner, options) => py.callAsync(serving.call, [inner], options),
  (inner, options) => py.callAsync(serving.call, [inner], { ...options, executor }),
  (inner, options) => py.run(serving.acall(inner), options),
  (inner, options) =>
    py.run(
      serving.await_call(async () => inner()),
      options,
    ),
  (inner, options) =>
    py.run(
      serving.call(async () => inner()),
      options,
    ),
  (inner, options) => firstOf(mapped, inner, options),
  (inner, options) => firstOf(amapped, () => Promise.resolve().then(inner), options),
  async (inner, options) => (await py.callAsync(serving.in_threads, [inner, 2], options))[1],
];

/** The plan is drawn first, so that it does not depend on timing. */
async function runOne() {
  const [value, error] = [below(1000), below(4) === 0 ? new Error('planned') : undefined];
  const abortAfter = below(3) === 0 ? below(6) : undefined;
  const stop = new AbortController();
  let work = () => {
    if (error) throw error;
    return value;
  };
  for (let depth = 1 + below(4); depth > 0; depth--) {
    const [inner, route, hasSignal] = [work, ROUTES[below(ROUTES.length)], depth === 1 || below(2)];
    work = () => route(inner, hasSignal ? { signal: stop.signal } : {});
  }
  if (abortAfter !== undefined) setTimeout(() => stop.abort('aborted'), abortAfter);
  const outcome = await work().catch((thrown) => thrown);
  if (outcome !== 'aborted' || abortAfter === undefined) assert.equal(outcome, error ?? value);
}

const runRound = () => Promise.all(Array.from({ length: 8 }, runOne));

async function eightThreadsAtOnce() {
  const counts = Array(8).fill(0);
  const callback = (index, i) => (i % 2 ? ++counts[index] : Promise.resolve(++counts[index]));
  const each = py.eval('lambda f: lambda index: sum(f(index, i) for i in range(500))')(callback);
  const sums = await py.callAsync(serving.in_threads, [each, 8]);
  assert.deepEqual(py.toJs(sums), Array(8).fill((500 * 501) / 2));
}

async function terminateWorkers(count, seed) {
  for (let round = 0; round < count; round++) {
    const worker = new Worker(new URL(import.meta.url), { workerData: seed + round });
    await once(worker, 'message');
    await sleep(5 * round);
    await worker.terminate();
  }
}

if (isMainThread) {
  // A promise that an aborted call leaves behind is reported, as is a terminated worker's.
  py.exec(`
    import logging, sys, warnings
    sys.unraisablehook = lambda unraisable: None
    logging.getLogger('asyncio').disabled = True
    warnings.filterwarnings('ignore', 'coroutine .* was never awaited')
  `);
  const rounds = Number(process.argv[3] ?? 100);
  await eightThreadsAtOnce();
  const terminating = terminateWorkers(Math.min(rounds / 20, 20), state + 1);
  for (let round = 0; round < rounds; round++) await runRound();
  await terminating;
  executor.close();
  for (let tries = 0; tries < 100 && memoryStats().allocations > 0; tries++) await collect(py);
  assert.deepEqual(memoryStats(), { allocations: 0, bytes: 0 });
} else {
  parentPort.postMessage('running');
  for (;;) await runRound();
}
