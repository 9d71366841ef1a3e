// For bundlers and test runners: both addons, and the libraries that Strided loads late.
import { encodeNpy, loadNpyAsync, openNpz, StridedMemoryView, saveNpz, startPython } from 'strided';

export async function work(path) {
  const planes = StridedMemoryView.fromArray([
    [1, 2],
    [3, 4],
  ])
    .permuted([1, 0])
    .copy({ dtype: 'int8' });
  saveNpz(path, { planes }, { compress: true });
  const unpacked = openNpz(path).get('planes');
  // The first answer has the request sent again.
  const answers = [new Response('', { status: 503 }), new Response(encodeNpy(unpacked))];
  const fetch = async () => answers.shift();
  const loaded = await loadNpyAsync(new URL('http://localhost/planes.npy'), { fetch });
  return StridedMemoryView.from(startPython().import('numpy').negative(loaded)).toArray().join();
}
