import type { Break } from './break.js';

const PYTHON = `
  const py = strided.startPython();
  const np = py.import('numpy');`;

const COROUTINES = `${PYTHON}
  py.exec('async def awaiting(f): return await f()\\nasync def calling(f): return f() + 1');`;

/** Python's values, keys and callbacks. */
export const PYTHON_BREAKS: Break[] = [
  {
    change: "NumPy's scalars are primitives",
    upgrade: 'take out item()',
    example: 'packages/python/README.md:6',
    error: /item is not a function/,
    edit: ['.item()', ''],
  },
  {
    change: 'a scalar cannot be viewed',
    upgrade: 'make an array',
    code: `${PYTHON}
      console.log(View.from(np.float32(1.5)).toArray()); // 1.5`,
    error: /cannot view 1\.5/,
    edit: ['np.float32(1.5)', "np.array(1.5, 'float32')"],
  },
  {
    change: 'a key that is no name makes no attribute',
    upgrade: 'call setattr',
    code: `${PYTHON}
      const box = py.import('types').SimpleNamespace();
      box['a b'] = 1;
      console.log(box['a b']); // 1`,
    error: /ERR_ARGUMENT/,
    edit: ["box['a b'] = 1", "py.eval('setattr')(box, 'a b', 1)"],
  },
  {
    change: "a mapping's new name is an item",
    upgrade: 'call setattr',
    code: `${PYTHON}
      const mapping = py.import('collections').OrderedDict();
      mapping.note = 1;
      console.log(mapping.length); // 0`,
    error: null,
    edit: ['mapping.note = 1', "py.eval('setattr')(mapping, 'note', 1)"],
  },
  {
    change: '+ does not take the text of an array',
    upgrade: 'call String()',
    code: `${PYTHON}
      console.log(np.arange(2) + ''); // [0 1]`,
    error: /ERR_ARGUMENT/,
    edit: ["np.arange(2) + ''", 'String(np.arange(2))'],
  },
  {
    change: 'callAsync awaits a coroutine that it gives',
    upgrade: 'take out py.run',
    code: `${COROUTINES}
      console.log(await py.run(await py.callAsync(py.eval('calling'), [() => 1]))); // 2`,
    error: /ERR_ARGUMENT/,
    edit: ['await py.run', ''],
  },
  {
    change: 'a callback that returns no promise cannot be awaited',
    upgrade: 'make it async',
    code: `${COROUTINES}
      console.log(await py.run(py.eval('awaiting')(() => 1))); // 1`,
    error: /TypeError.*await/,
    edit: ['() => 1', 'async () => 1'],
  },
  {
    change: "a coroutine gets an awaitable for a callback's promise",
    upgrade: 'await it',
    code: `${COROUTINES}
      console.log(await py.run(py.eval('calling')(async () => 1))); // 2`,
    error: /TypeError.*Promise/,
    edit: ['f() + 1', 'await f() + 1'],
  },
  {
    change: 'toJs gives a Date',
    upgrade: 'read the object from the proxy',
    code: `${PYTHON}
      const days = py.eval('[__import__("datetime").date(2020, 1, 2)]');
      console.log(py.toJs(days)[0].toordinal()); // 737426`,
    error: /toordinal is not a function/,
    edit: ['py.toJs(days)', 'days'],
  },
  {
    change: 'JSON leaves no object out',
    upgrade: 'remove it first',
    code: `${PYTHON}
      const record = py.eval('{"a": 1, "b": object()}');
      console.log(JSON.stringify(record)); // {"a":1}`,
    error: /ERR_ARGUMENT/,
    edit: ['console.log', "record.pop('b');\nconsole.log"],
  },
  {
    change: 'inside an AsyncLocalStorage, a function gives equal callables',
    upgrade: 'compare them with ==',
    code: `
      import { AsyncLocalStorage } from 'node:async_hooks';
      const same = strided.startPython().eval('lambda a, b: a is b');
      console.log(new AsyncLocalStorage().run(1, () => same(Math.abs, Math.abs))); // true`,
    error: null,
    edit: ['a is b', 'a == b'],
  },
];
