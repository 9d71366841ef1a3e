// `node time.mjs BRIDGE WORK COUNT` prints the nanoseconds of each sample, as JSON. A bridge needs a
// process of its own, since each starts Python.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { compile } from '../lib/javascript.mjs';
import { folderOf } from './install.mjs';

const [bridge, work, countText] = process.argv.slice(2);
const count = Number(countText);
const file = fileURLToPath(new URL('work.py', import.meta.url));
const load = () => createRequire(join(folderOf(bridge), 'package.json'))(bridge);
const same = (value) => value;

async function sumOf(next) {
  let sum = 0;
  for (let i = 0; i < count; i++) sum += await next();
  return sum;
}

/** Works that sum an expression over `variables`. Each has its own loop, to share no type feedback. */
function loops(variables, expressions) {
  const loop = (expression) =>
    compile(
      [...Object.keys(variables), 'count'],
      `let sum = 0; for (let i = 0; i < count; i++) sum += ${expression}; return sum;`,
    ).bind(null, ...Object.values(variables), count);
  return Object.fromEntries(Object.entries(expressions).map(([name, each]) => [name, loop(each)]));
}

/** Each kind of work gives `count`. The peers have no async iteration, so they call `next`. */
const WORKS = {
  async Strided() {
    const py = (await import('@strided/python')).startPython();
    py.exec(readFileSync(file, 'utf8'));
    const [callBack, echo] = [py.eval('call_back'), py.eval('echo')];
    const items = py.iterate(py.eval('numbers'));
    return {
      ...loops(
        { echo, point: py.eval('Point()') },
        { call: 'echo(1)', attribute: 'point.x', method: 'point.moved(0)' },
      ),
      callback: () => callBack(same, count),
      'thread-callback': () => py.callAsync(callBack, [same, count]),
      'async-call': () => sumOf(() => py.callAsync(echo, [1])),
      item: () => sumOf(async () => (await items.next()).value),
    };
  },
  pymport() {
    const module = load().pymport('runpy').get('run_path').call(file);
    const [callBack, echo, step] = ['call_back', 'echo', 'step'].map((name) => module.item(name));
    const number = async (promise) => (await promise).toJS();
    return {
      ...loops(
        { echo, point: module.item('Point').call() },
        {
          call: 'echo.call(1).toJS()',
          attribute: "point.get('x').toJS()",
          method: "point.get('moved').call(0).toJS()",
        },
      ),
      callback: () => callBack.call(same, count).toJS(),
      'thread-callback': () => number(callBack.callAsync(same, count)),
      'async-call': () => sumOf(() => number(echo.callAsync(1))),
      item: () => sumOf(() => number(step.callAsync())),
    };
  },
  'node-calls-python'() {
    const py = load().interpreter;
    const module = py.importSync(file);
    return {
      ...loops(
        { py, module, point: py.createSync(module, 'Point') },
        {
          call: "py.callSync(module, 'echo', 1)",
          attribute: "py.callSync(point, '__getattribute__', 'x')",
          method: "py.callSync(point, 'moved', 0)",
        },
      ),
      callback: () => py.callSync(module, 'call_back', same, count),
      'thread-callback': () => py.call(module, 'call_back', same, count),
      'async-call': () => sumOf(() => py.call(module, 'echo', 1)),
      item: () => sumOf(() => py.call(module, 'step')),
    };
  },
};

const run = (await WORKS[bridge]())[work];
const samples = [];
for (let round = 0; round < 6; round++) {
  const start = performance.now();
  const result = await run();
  samples.push(((performance.now() - start) * 1e6) / count);
  if (result !== count) throw new Error(`${bridge} gave ${result} for ${work}, not ${count}`);
}
// The first only warms up.
console.log(JSON.stringify(samples.slice(1)));
