// A callback may await a call that was queued behind its own caller. Other calls keep their order.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { eachApart, python } from '../setup.mjs';

/** Queues what `start` makes behind a call whose callback is `use`. */
function behind(start, use, route = 'call') {
  const py = python();
  const serving = py.import('serving');
  const outer = {
    call: () => py.callAsync(serving.call, [() => use(queued)]),
    thread: async () => (await py.callAsync(serving.in_threads, [() => use(queued), 1]))[0],
    loop: () => py.callAsync(py.import('asyncio').run, [serving.await_call(() => use(queued))]),
  }[route]();
  const queued = start(py);
  return outer;
}

const load = (py) => py.importAsync('math');
const sqrtOf = async (loading) => (await loading).sqrt(9);

async function keepsOrder(wait) {
  const log = python().eval('[]');
  const use = async () => {
    await wait();
    log.append('callback');
  };
  await behind((py) => void py.callAsync(log.append, ['queued']), use);
  await python().callAsync(log.copy);
  assert.deepEqual([...log], ['callback', 'queued']);
}

await eachApart(import.meta.url, {
  async 'awaited, returned or combined'() {
    for (const route of ['call', 'thread', 'loop']) {
      assert.equal(await behind(load, sqrtOf, route), 3);
      assert.equal((await behind(load, (loading) => loading, route)).pi, Math.PI);
      assert.equal((await behind(load, (loading) => Promise.all([loading]), route))[0].e, Math.E);
    }
  },
  async 'through an async function of its own'() {
    const setUp = async (py) => {
      const math = await load(py);
      await py.callAsync(math.floor, [1]);
      return math;
    };
    assert.equal(await behind(setUp, sqrtOf), 3);
  },
  async 'a callback that is only slow'() {
    const settled = Promise.resolve();
    await keepsOrder(async () => {
      await settled;
      await sleep(3500);
    });
  },
  'a callback that waits a little for a promise from elsewhere'() {
    python();
    const gate = sleep(500);
    return keepsOrder(() => gate);
  },
});
