// It must compile, with every error that it expects, and then run.
import assert from 'node:assert/strict';
import { type PythonModules, StridedMemoryView, startPython } from 'strided';
import { same } from './same.mjs';

const py = startPython();
const model = py.import('model');
const byFile = py.import<PythonModules['model']>(new URL('../model.py', import.meta.url));

same<number>()(byFile.RATE, 16000);
same<number>()(model.scale(1.5), 3);
same<number>()(model.scale(1.26, py.kwargs({ by: 1, digits: 1 })), 1.3);
same<number>()(model.scale(py.kwargs({ value: py.float(2), digits: null })), 4);
same<number>()(model.scale(1, py.kwargs(py.eval('{"by": 5}'))), 5);
same<number | null>()(model.pick('max', 1, 3, 2, py.kwargs({ must: true })), 3);
same<boolean>()(model.flags(py.kwargs({ fast: true })).fast, true);
same<string>()(model.best({ top: 2 })[1].label, 'cat');
same<string>()(model.join(['a', 'b']), 'a-b');
same<number>()(model.leaves([1, [2, [3]]]), 3);
same<number>()(model.total([1, 2.5]), 3.5);
same<number>()(model.year_of(new Date(0)), 1970);
same<number>()(model.twice(2), 4);
same<string>()(model.twice('a'), 'aa');
same<string>()(model.cached(4), '4');
same<number>()(model.größe(3), 3);
// biome-ignore lint/suspicious/noTemplateCurlyInString: it must stay text in the declarations.
same<number>()(model.odd('\'"`${x}\\\n*/'), 11);
same<string>()(
  model.apply((n) => n.toFixed(1)),
  '7.0',
);
same<string>()(model.apply(py.kwargs({ step: (n) => n.toFixed(2) })), '7.00');
const [text, length] = model.split('abc');
same<string>()(text, 'abc');
same<number>()(length, 3);
same<number>()(model.corner(model.Colour.BLUE).x, 2);
same<number>()(model.Level.LOW, 1);
assert.equal(model.first(['x']), 'x');
assert.equal(model.untyped(1, py.kwargs({ b: 2 })), 3);
assert.equal(model.here().name, 'model.py');
assert.equal(py.with(model.opened(), String), 'inside');

const config = model.Config('tiny', py.kwargs({ layers: [8] }));
config.layers = [4, 4];
const net = new model.Model(config, py.kwargs({ device: 'cpu' }));
same<number>()(net.depth, 2);
same<string>()(net.config.name, 'tiny');
same<number>()(net('dog').score, 0.5);
same<string>()(net.kind(), 'model');
same<string>()(net.new(), 'a method');
same<string>()(model.name_of(net), 'base');
same<string>()(model.Model.load('big').describe(), 'base');
same<number>()(model.Model.double(4), 8);

assert.deepEqual(StridedMemoryView.from(model.halve(Float32Array.of(2, 4))).toArray(), [1, 2]);
same<number>()(model.mean(model.halve(StridedMemoryView.fromArray([2, 6], 'float32'))), 2);

same<number>()(await model.fetch('ab'), 2);
same<number>()(await py.run(model.fetch('abc')), 3);
same<number>()(await py.callAsync(model.fetch, ['abcd']), 4);
same<number>()(await py.callAsync(model.scale, [1, py.kwargs({ by: 3 })]), 3);
same<string>()((await py.callAsync(net, ['cow'])).label, 'cow');
same<string>()((await py.importAsync('model')).join([]), '');
same<number>()([...model.count(3)][2], 2);
for await (const n of py.iterate(model.count(1))) same<number>()(n, 0);
for await (const word of model.words()) same<string>()(word, 'a');
for await (const word of py.iterate(model.words())) same<string>()(word, 'a');

export function mistakes() {
  // @ts-expect-error: no such function
  model.sacle(1);
  // @ts-expect-error: a float is no string
  model.scale('1');
  // @ts-expect-error: the value is missing
  model.scale(py.kwargs({ by: 2 }));
  // @ts-expect-error: no such keyword, beside one that there is
  model.scale(1, py.kwargs({ by: 2, digit: 1 }));
  // @ts-expect-error: it is given twice
  model.scale(1, 2, py.kwargs({ by: 2 }));
  // @ts-expect-error: it is only a keyword
  model.scale(1, 2, 3);
  // @ts-expect-error: no such keyword, though any value would do
  model.untyped(1, py.kwargs({ c: 2 }));
  // @ts-expect-error: a keyword is missing
  model.pick('min', 1);
  // @ts-expect-error: no such literal
  model.pick('mean', py.kwargs({ must: true }));
  // @ts-expect-error: the keywords are booleans
  model.flags(py.kwargs({ fast: 1 }));
  // @ts-expect-error: no such key going in
  model.best({ tpo: 1 });
  // @ts-expect-error: no such key coming out
  net('a').lable;
  // @ts-expect-error: a list is no array
  model.best({}).map(String);
  // @ts-expect-error: nor is a tuple
  model.split('').map(String);
  // @ts-expect-error: a dataclass is no plain object
  model.Model({ name: 'a', layers: [] });
  // @ts-expect-error: another class
  model.name_of(config);
  // @ts-expect-error: it is frozen
  model.Version(1).major = 2;
  // @ts-expect-error: it has no setter
  net.depth = 1;
  // @ts-expect-error: text is no array
  model.halve('1 2');
  // @ts-expect-error: it must give a string
  model.apply((n: number) => n);
  // @ts-expect-error: the key is a string
  py.callAsync(model.fetch, [1]);
}

console.log('ok');
