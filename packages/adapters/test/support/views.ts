import { StridedMemoryView } from '@strided/memoryview';

/** Native memory that counts up from 0 in C order. */
export function counting(shape, dtype = 'float32') {
  const view = StridedMemoryView.empty(shape, dtype);
  const values = Float64Array.from({ length: view.size }, (_, at) => at);
  return view.copyFrom(StridedMemoryView.fromTypedArray(values, { shape }), { cast: true });
}

/** Collects garbage, and lets finalizers run. */
export async function collect() {
  for (let round = 0; round < 2; round++) {
    globalThis.gc();
    await new Promise((resolve) => setImmediate(resolve));
  }
}
