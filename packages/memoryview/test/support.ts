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
