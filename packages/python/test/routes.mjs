// Every way in which a value comes out of Python.
import { python } from './setup.mjs';

const py = python();
py.exec(`
  import types
  def hand_over(value, callback): callback(value, keyword=value)
  async def give(value): return value
  async def stream(value): yield value
`);

async function first(iterable) {
  for await (const item of iterable) return item;
}

async function argumentsOf(call) {
  let seen;
  await call((value, { keyword }) => {
    seen = [value, keyword];
  });
  return seen;
}

/** By route, what JavaScript gets for a Python expression. */
export async function byEveryRoute(source) {
  const at = (template) => py.eval(template.replace('$', source));
  const [argument, keyword] = await argumentsOf(at('lambda f: hand_over($, f)'));
  const [fromThread] = await argumentsOf((f) => py.callAsync(at('lambda f: hand_over($, f)'), [f]));
  return Object.entries({
    eval: at('$'),
    result: at('lambda: $')(),
    attribute: at('types.SimpleNamespace(a=$)').a,
    index: at('[$]')[0],
    item: at('{"a": $}').a,
    getItem: py.getItem(at('[$]'), 0),
    iteration: [...at('[$]')][0],
    iterate: await first(py.iterate(at('[$]'))),
    'async iteration': await first(at('stream($)')),
    argument,
    keyword,
    fromThread,
    callAsync: await py.callAsync(at('lambda: $')),
    run: await py.run(at('give($)')),
    await: await at('give($)'),
    with: py.with(at('__import__("contextlib").nullcontext($)'), (value) => value),
  });
}
