import type { ObjectCode } from '@strided/cuda';
import { StridedMemoryView } from '@strided/memoryview';
import { test } from 'vitest';

declare const code: ObjectCode;
declare const unknownType: StridedMemoryView;
// biome-ignore lint/suspicious/noExplicitAny: that is the type of a Python object.
declare const fromPython: any;
const shape = { grid: 1, block: [8, 8] } as const;
const floats = StridedMemoryView.zeros([2, 2], 'float32');
const bytes = StridedMemoryView.zeros([2, 2], 'uint8');

test("a signature gives the types of launch's arguments", () => {
  const kernel = code.getKernel('k', ['view<float32, 2>', 'const uint8*', 'int64', 'bool']);
  kernel.launch(shape, floats, bytes, 1n, true);
  kernel.launch(shape, unknownType, fromPython, 1, false);
  // @ts-expect-error: one is missing.
  kernel.launch(shape, floats, bytes, 1n);
  // @ts-expect-error: the dtype differs.
  kernel.launch(shape, bytes, bytes, 1n, true);
  // @ts-expect-error: so does this one.
  kernel.launch(shape, floats, floats, 1n, true);
  // @ts-expect-error: a number is no array.
  kernel.launch(shape, 1, bytes, 1n, true);
  // @ts-expect-error: nor a string a number.
  kernel.launch(shape, floats, bytes, '1', true);
});

test('a misspelt type fails to compile', () => {
  // @ts-expect-error: there is no such dtype.
  code.getKernel('k', ['flaot32*']);
  // @ts-expect-error: a view has a number of axes.
  code.getKernel('k', ['view<float32>']);
});
