// A callback runs in the AsyncLocalStorage context in which its function was passed.
import assert from 'node:assert/strict';
import { AsyncLocalStorage } from 'node:async_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { python } from '../setup.mjs';

const request = new AsyncLocalStorage();
const py = request.run('the first', python);
const { call, acall, await_call: awaitCall, in_threads: inThreads } = py.import('serving');

// Each is one function, which all requests pass.
const now = () => request.getStore() ?? 'none';
const later = async () => sleep(1).then(now);
const ROUTES = {
  'a synchronous call': () => call(now),
  'an executor': () => py.callAsync(call, [now]),
  'an executor, awaiting': () => py.callAsync(call, [later]),
  "Python's thread": async () => (await py.callAsync(inThreads, [now, 1]))[0],
  'a coroutine': () => acall(now),
  'a coroutine, awaiting': () => awaitCall(later),
  'inside a callback': () => py.callAsync(call, [() => py.callAsync(call, [now])]),
};
const STORES = ['a', 'b', 0, 'none'];
const within = (store, work) => (store === 'none' ? work() : request.run(store, work));
for (const [name, route] of Object.entries(ROUTES)) {
  assert.deepEqual(await Promise.all(STORES.map((store) => within(store, route))), STORES, name);
}

// One that Python has kept does not take the context of whoever calls it.
const kept = py.eval('[]');
for (const store of STORES) within(store, () => kept.append(now));
const callAll = py.eval('lambda kept: [f() for f in kept]');
assert.deepEqual(py.toJs(request.run('other', () => callAll(kept))), STORES);
assert.deepEqual(py.toJs(await request.run('other', () => py.callAsync(callAll, [kept]))), STORES);

// They are all equal, and work as functions do.
assert.equal(py.eval('len(set(kept)) == 1 and kept[-1] == kept[0] == kept[1]', { kept }), true);
assert.equal(py.eval('kept[-1] is f and kept[0] != g', { kept, f: now, g: later }), true);
request.run('c', () => {
  const Made = py.eval('type')('Made', py.tuple(), { method: (self, x) => self.value + x });
  assert.equal(Object.assign(Made(), { value: 1 }).method(2), 3);
  assert.equal(py.import('copy').deepcopy([now])[0](), 'c');
  assert.equal(py.eval('f.__name__', { f: now }), 'now');
  assert.equal(String(py.import('inspect').signature(now)).includes('*'), true);
});
