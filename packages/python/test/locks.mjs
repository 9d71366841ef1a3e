// Aborts loops over the standard library's locks. It needs nothing else of Python.
import assert from 'node:assert/strict';

/** Aborts each kind of loop in turn, `count` times in all. A lock that stays held fails or hangs it. */
export async function abortLoops(py, count) {
  py.exec(`
    import logging, os, queue, threading
    items, condition, logger = queue.Queue(), threading.Condition(), logging.Logger('aborted')
    logger.addHandler(logging.FileHandler(os.devnull))

    def queues():
        while True:
            items.put(1)
            items.get()
    def timeouts():
        while True:
            try: queue.Queue().get(timeout=0.0005)
            except queue.Empty: pass
    def logs():
        while True:
            logger.warning('a line')
            logging.getLogger('aborted.other')
    def conditions():
        while True:
            with condition:
                condition.notify()

    def held_locks():
        locks = [items.mutex, condition, logger.handlers[0].lock, logging._lock]
        return sum(not lock.acquire(False) or bool(lock.release()) for lock in locks)
  `);
  const loops = [...py.eval('queues, timeouts, logs, conditions')];
  // Python 3.9 can raise between the end of any `with` block and its `__exit__`.
  if (py.version.startsWith('3.9.')) loops.pop();
  const [nothing, heldLocks] = py.eval('int, held_locks');
  for (let round = 0; round < count; round++) {
    const loop = loops[round % loops.length];
    const aborted = py.callAsync(loop, [], { signal: AbortSignal.timeout(2) });
    await assert.rejects(aborted, { name: 'TimeoutError' });
    await py.callAsync(nothing, [], { signal: AbortSignal.timeout(30_000) });
    assert.equal(heldLocks(), 0, `abort ${round}, of ${loop.__name__}`);
  }
}
