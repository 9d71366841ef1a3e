// For bundlers and test runners: both addons, and the libraries that Strided loads late.
import { openNpz, StridedMemoryView, saveNpz, startPython } from 'strided';

export function work(path) {
  const planes = StridedMemoryView.fromArray([
    [1, 2],
    [3, 4],
  ])
    .permuted([1, 0])
    .copy({ dtype: 'int8' });
  saveNpz(path, { planes }, { compress: true });
  const loaded = openNpz(path).get('planes');
  return StridedMemoryView.from(startPython().import('numpy').negative(loaded)).toArray().join();
}
