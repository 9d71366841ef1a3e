import { StridedMemoryView } from '@strided/memoryview';
import { inspectPython, type PyObject, startPython } from '@strided/python';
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
