// An exit, a worker's termination and an abort, each in the middle of each kind of unfinished work.
// Nothing hangs, crashes or prints, and Python's side is told.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { memoryStats } from '@strided/buffer';
import { StridedMemoryView } from '@strided/memoryview';
import { again, collect, python, rejection, until } from '../setup.mjs';

const never = () => new Promise(() => {});

const SETUP = `
  import atexit, serving
  log = []
  def noting(function, *_held):
      try:
          function()
      except BaseException as error:
          log.append(type(error).__name__)
          raise
  async def awaiting(function, *_held):
      try:
          await function()
      except BaseException as error:
          log.append(type(error).__name__)
          raise
`;

/** Each starts work that never ends, and calls `during` in the middle of it. */
function worksOf(py, during, signal) {
  const serving = py.import('serving');
  const [log, noting, awaiting] = py.eval('log, noting, awaiting');
  const held = StridedMemoryView.zeros([64], 'int8');
  const hanging = () => {
    during();
    return never();
  };
  const once = async (work) => {
    until(py, '"started" in log').then(during);
    await work;
  };
  const drain = async (iterable) => {
    for await (const _ of py.iterate(iterable, { signal }));
  };
  return {
    'a synchronous callback': async () => noting(() => during(true), held),
    'a callback from an executor': () => py.callAsync(noting, [hanging, held], { signal }),
    'an awaited async callback': () =>
      py.run(
        awaiting(async () => hanging(), held),
        { signal },
      ),
    'an awaited callback': () => py.run(awaiting(hanging, held), { signal }),
    'a nested call': () => {
      const nested = () => once(py.callAsync(serving.spin, [log, held], { signal }));
      return py.callAsync(serving.call, [nested], { signal });
    },
    'a coroutine': () => once(py.run(serving.sleep(log, held), { signal })),
    'an iteration': () => once(drain(serving.stuck(log))),
    'an async iteration': () => once(drain(serving.astuck(log))),
  };
}

const AWAITED = [/(CancelledError|SystemExit)$/, /(Cancelled|Runtime)Error$/, /CancelledError$/];

/** What Python's side logs last: on an exit, on a termination and on an abort. */
const EXPECTED = {
  'a synchronous callback': [/^$/, /SystemExit$/],
  'a callback from an executor': [/SystemExit$/, /(Aborted|RuntimeError)$/, /Aborted$/],
  'an awaited async callback': AWAITED,
  'an awaited callback': AWAITED,
  'a nested call': [/SystemExit$/, /Aborted$/, /Aborted$/],
  'a coroutine': [/CancelledError$/, /CancelledError$/, /CancelledError$/],
  'an iteration': [/SystemExit,closed$/, /Aborted,closed$/, /Aborted,closed$/],
  'an async iteration': Array(3).fill(/CancelledError,closed$/),
};

async function settled(py, work, ending) {
  const expected = EXPECTED[work][ending];
  await until(py, '__import__("re").search(pattern, ",".join(log))', { pattern: expected.source });
  assert.equal(await py.callAsync(py.eval('int')), 0);
  assert.equal(await py.run(py.import('asyncio').sleep(0, 1)), 1);
  await collect(py);
  assert.deepEqual(memoryStats(), { allocations: 0, bytes: 0 });
}

const startWorker = (work) => new Worker(new URL(import.meta.url), { workerData: work });

const ENDINGS = {
  async exit(py, work) {
    await worksOf(py, () => process.exit(3))[work]();
  },
  async 'exit beside a worker'(_, work) {
    await once(startWorker(work), 'message');
    process.exit(3);
  },
  async terminate(py, work) {
    const worker = startWorker(work);
    await once(worker, 'message');
    await worker.terminate();
    await settled(py, work, 1);
  },
  async abort(py, work) {
    const stop = new AbortController();
    const running = worksOf(py, () => stop.abort('why'), stop.signal)[work]();
    assert.equal(await rejection(running), 'why');
    await settled(py, work, 2);
  },
};

async function check(ending, work) {
  const { stdout, ...seen } = await again(import.meta.url, [ending, work]);
  const code = ending.startsWith('exit') ? 3 : 0;
  const label = `${ending} during ${work}: ${stdout} ${JSON.stringify(seen)}`;
  assert.deepEqual(seen, { code, signal: null, stderr: '' }, label);
  assert.match(stdout, /^atexit /, label);
  if (ending === 'exit') assert.match(stdout.slice('atexit '.length), EXPECTED[work][0], label);
}

const [ending, work] = process.argv.slice(2);
if (!isMainThread) {
  const during = (isSynchronous) => {
    parentPort.postMessage('busy');
    while (isSynchronous === true);
  };
  await worksOf(python(), during)[workerData]();
} else if (ending === undefined) {
  for (const work of Object.keys(EXPECTED)) {
    // No signal can stop a synchronous call.
    const endings = Object.keys(ENDINGS).filter((name) => name !== 'abort' || EXPECTED[work][2]);
    await Promise.all(endings.map((name) => check(name, work)));
  }
} else {
  const py = python();
  py.exec(SETUP);
  py.exec('atexit.register(lambda: print("atexit", ",".join(log), end=""))');
  await ENDINGS[ending](py, work);
}
