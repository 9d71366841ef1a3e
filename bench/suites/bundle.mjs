/** The size of what a page downloads to make a view and copy it. */

import { gzipSync } from 'node:zlib';

const PROGRAM = `import { StridedMemoryView } from 'strided';
console.log(StridedMemoryView.fromTypedArray(new Uint8Array(6), { shape: [2, 3] }).permuted([1, 0]).copy());`;

async function run() {
  const { browserBundle } = await import('../../test/support/backends.mjs');
  const text = await browserBundle(PROGRAM, { minify: true });
  return {
    minifiedBytes: Buffer.byteLength(text),
    gzippedBytes: gzipSync(text, { level: 9 }).length,
  };
}

/** The one measurement. */
export function bundleJobs() {
  return [{ id: 'bundle/size', suite: 'bundle', name: 'bundle', run }];
}
