import { StridedMemoryView } from '@strided/memoryview';

/** A float32 view of a typed array that counts from 0. */
export function counting(...shape) {
  const length = shape.reduce((product, extent) => product * extent, 1);
  return StridedMemoryView.fromTypedArray(
    Float32Array.from({ length }, (_, at) => at),
    { shape },
  );
}

/** The two kinds of host memory, each as a way to make {@link counting} views. */
export const memories = [
  ["JavaScript's memory", counting],
  ['native memory', (...shape) => counting(...shape).copy()],
];

/** A packed record of 5 bytes. */
export const record = [
  ['a', 'int32'],
  ['b', 'int8'],
];

/** What a view holds, for one comparison. */
export const summary = (view) => [view.dtype.name, view.shape, view.toArray()];

/** A 3x2 int32 view that counts from 0. */
export const matrix = () =>
  StridedMemoryView.fromArray(
    [
      [0, 1],
      [2, 3],
      [4, 5],
    ],
    'int32',
  );

/** A record with padding between and after its fields. */
export const RECORD = {
  fields: [
    { name: 'id', dtype: 'int64' },
    { name: 'tag', dtype: '|S2', offset: 10 },
  ],
  itemsize: 16,
};
