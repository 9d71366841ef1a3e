// A callback that uses the proxy of its own holder is freed with it, and no living callback is.
import assert from 'node:assert/strict';
import { AsyncLocalStorage } from 'node:async_hooks';
import { eachApart, python } from '../setup.mjs';

function setUp() {
  const py = python();
  py.exec(`
    import threading, time, weakref, numpy as np
    class Job:
        def __init__(self, n, size=2 ** 20):
            self.n, self.data = n, np.ones(size)
        def step(self):
            return self.on_step()
    class Tangled(Job):
        def __init__(self, n):
            super().__init__(n)
            self.parts = [{'parent': self}]
    class Closing(Job):
        def __del__(self):
            self.on_step()
  `);
  return py;
}

function tied(job) {
  job.on_step = () => job.n;
  return job;
}

/** Drops 200 jobs of 8 MiB. */
function dropMany(make) {
  for (let n = 0; n < 200; n++) assert.equal(make(n).step(), n);
  const peak = process.resourceUsage().maxRSS / 1000;
  assert.ok(peak < 450, `${peak} MB`);
}

await eachApart(import.meta.url, {
  'in an attribute'() {
    const Job = setUp().eval('Job');
    dropMany((n) => tied(Job(n)));
  },
  "in a cycle of Python's own, and in a request's context"() {
    const [Tangled, request] = [setUp().eval('Tangled'), new AsyncLocalStorage()];
    dropMany((n) => request.run({ n }, () => tied(Tangled(n))));
  },
  async 'whatever still has a way to its callback keeps it'() {
    const py = setUp();
    const [Job, Closing] = py.eval('Job, Closing');
    const byProxy = tied(Job(1, 1));
    const inList = py.eval('[[job]]', { job: tied(Job(2, 1)) });
    py.exec('', { in_module: tied(Job(3, 1)) });
    const byMethod = tied(Job(4, 1)).step;
    const byClosure = Job(0, 1);
    ((inner) => (byClosure.on_step = () => inner.step()))(tied(Job(5, 1)));
    const gate = py.eval('threading.Event()');
    const running = py.callAsync(py.eval('lambda job, gate: gate.wait() and job.step()'), [
      tied(Job(6, 1)),
      gate,
    ]);
    const queued = py.callAsync(tied(Job(7, 1)).step);
    let closed = 0;
    Closing(0, 1).on_step = () => closed++;

    dropMany((n) => tied(Job(n)));
    gate.set();
    const steps = [byProxy.step, inList[0][0].step, py.eval('in_module.step'), byMethod];
    const seen = [...steps.map((step) => step()), byClosure.step(), await running, await queued];
    assert.deepEqual([...seen, closed], [1, 2, 3, 4, 5, 6, 7, 1]);
  },
});
