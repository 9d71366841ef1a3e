import { type DTypeLike, type DTypeName, dtype } from '@strided/layout';
import { StridedMemoryView as View } from '@strided/memoryview';
import { expectTypeOf, test } from 'vitest';

const view = View.zeros([2, 2], 'float32');

test('a misspelt dtype does not compile, wherever one is taken', () => {
  // @ts-expect-error: no such dtype
  dtype('flaot32');
  // @ts-expect-error: no such dtype
  View.empty([1], 'float');
  // @ts-expect-error: no such dtype
  View.fromArray([1], 'int33');
  // @ts-expect-error: no such dtype
  View.fromTypedArray(new Uint8Array(4), { dtype: 'Float32' });
  // @ts-expect-error: no such dtype
  view.copy({ dtype: 'unit8' });
  // @ts-expect-error: no such dtype
  view.view({ dtype: 'unit8' });
  // @ts-expect-error: no such dtype
  view.take([0], { dtype: 'unit8' });
  // @ts-expect-error: no such dtype
  View.stack([view], { dtype: 'unit8' });
  // @ts-expect-error: no such dtype
  view.expect('f32x');
  // @ts-expect-error: one of the two is wrong
  dtype(view.size > 0 ? 'int8' : 'itn8');
});

test('a string, a pattern, a typestr or a type parameter still compiles', () => {
  const [text, bits] = ['float32' as string, 8 as number];
  expectTypeOf(View.empty([1], text)).toEqualTypeOf<View<string>>();
  for (const spec of ['<f4', 'u1', '|V12', '<M8[ns]', '>U3', 'handle64', 'int4_x2'] as const)
    dtype(spec);
  dtype(`int${bits}`);
  dtype([['a', 'int8']]);
  const any = <S extends DTypeLike>(spec: S) => View.zeros([1], spec);
  const named = <S extends DTypeName>(spec: S) => view.copy({ dtype: spec });
  expectTypeOf(any('int8')).toEqualTypeOf<View<'int8'>>();
  expectTypeOf(named('int8')).toEqualTypeOf<View<'int8'>>();
});

test('a batch has the dtype of its inputs, of its option, or is its out', async () => {
  expectTypeOf(view.take([0])).toEqualTypeOf<View<'float32'>>();
  expectTypeOf(await view.takeAsync([0], { dtype: 'int8' })).toEqualTypeOf<View<'int8'>>();
  expectTypeOf(View.concat([view, view])).toEqualTypeOf<View<'float32'>>();
  expectTypeOf(View.stack([[1], [2]], { dtype: 'int64', pad: {} })).toEqualTypeOf<View<'int64'>>();
  expectTypeOf(View.stack([[1]])).toEqualTypeOf<View<string>>();
  expectTypeOf(View.concat([view], { out: new Int8Array(4) })).toEqualTypeOf<
    Int8Array<ArrayBuffer>
  >();
  expectTypeOf(View.fromArray([1]).expect('int16', [null]).get(0)).toEqualTypeOf<number>();
});
