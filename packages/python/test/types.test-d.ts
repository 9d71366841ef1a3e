import { StridedMemoryView } from '@strided/memoryview';
import { inspectPython, type PyCoroutine, type PyObject, startPython } from '@strided/python';
import { expectTypeOf, test } from 'vitest';

test('a proxy is disposable, callable and accepted as a tensor', () => {
  using np = startPython().import('numpy');
  const array: PyObject = np.arange(3);
  expectTypeOf(StridedMemoryView.from(array).shape).toExtend<readonly number[]>();
});

test('with gives what its body gives, and a report is plain data', () => {
  const py = startPython();
  expectTypeOf(py.with(py.eval('manager'), () => 'text')).toEqualTypeOf<string>();
  expectTypeOf(inspectPython().problems[0].fix).toEqualTypeOf<string>();
});

test('a type parameter says what a result is, and without one it is any', async () => {
  const py = startPython();
  interface Maths {
    sqrt(x: number): number;
  }
  const math = py.import<Maths>('math');
  expectTypeOf(math.sqrt(2)).toEqualTypeOf<number>();
  // @ts-expect-error: there is no such attribute
  math.sqtr(2);
  expectTypeOf(await py.importAsync<Maths>('math')).toEqualTypeOf<Maths>();
  expectTypeOf(await py.callAsync<number>(math.sqrt, [2])).toEqualTypeOf<number>();
  expectTypeOf(await py.run<string>(py.eval('f()'))).toEqualTypeOf<string>();
  expectTypeOf(py.toJs<number[]>(py.eval('[]'))).toEqualTypeOf<number[]>();
  for await (const token of py.iterate<string>([])) expectTypeOf(token).toEqualTypeOf<string>();
  expectTypeOf(py.eval('1')).toBeAny();
  expectTypeOf(await py.callAsync(py.import('math').sqrt)).toBeAny();
  expectTypeOf(await py.importAsync('math')).toEqualTypeOf<PyObject>();
});

test('a proxy has subscripts and a length, and can be read by for await', async () => {
  const list: PyObject = startPython().eval('[1]');
  list[-1] = list.length;
  for await (const item of list) expectTypeOf(item).toBeAny();
});

test('callAsync, run and iterate infer from a type, and take any other value as before', async () => {
  const py = startPython();
  const [untyped, unknown] = [py.import('math'), null as unknown];
  const sqrt = (x: number): number => Math.sqrt(x);
  expectTypeOf(await py.callAsync(sqrt, [2])).toEqualTypeOf<number>();
  // @ts-expect-error: it takes a number
  py.callAsync(sqrt, ['2']);
  expectTypeOf(await py.callAsync(untyped, [1, 'a'])).toBeAny();
  expectTypeOf(await py.callAsync<string>(untyped, [1])).toEqualTypeOf<string>();
  expectTypeOf(await py.run(untyped)).toBeAny();
  expectTypeOf(await py.run(unknown)).toBeAny();
  expectTypeOf(await py.run(untyped.f())).toBeAny();
  expectTypeOf(await py.run({} as PyCoroutine<string>)).toEqualTypeOf<string>();
  for await (const item of py.iterate(untyped)) expectTypeOf(item).toBeAny();
  for await (const item of py.iterate(untyped.f())) expectTypeOf(item).toBeAny();
  for await (const item of py.iterate(unknown)) expectTypeOf(item).toBeAny();
  const generic = <T>(): Promise<T> => py.callAsync<T>(untyped.f);
  expectTypeOf(generic<number>()).resolves.toEqualTypeOf<number>();
  untyped.f(py.kwargs(untyped), py.kwargs({} as Record<string, unknown>));
  expectTypeOf(py.import(new URL('file:///model.py'))).toEqualTypeOf<PyObject>();
});
