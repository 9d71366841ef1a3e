// Transposes a stream of frames, taking every result from a pool: `node examples/pooling/main.mjs`.
import { memoryStats, StridedMemoryView } from 'strided';
import { PoolingResource } from './pool.mjs';

const FRAMES = 100;
const pool = new PoolingResource();
const frame = StridedMemoryView.fromTypedArray(new Uint8Array(480 * 640 * 3), {
  shape: [480, 640, 3],
});

let total = 0;
for (let index = 0; index < FRAMES; index++) {
  frame.fill(index);
  const planes = frame.permuted([2, 0, 1]).copy({ memoryResource: pool });
  total += planes.get(2, 479, 639);
  planes.close();
}

console.log(`${FRAMES} frames, last pixels summing to ${total}, used ${pool.blockCount} block`);
pool.trim();
console.log(`after trim(): ${memoryStats().bytes} bytes held`);
