// `node save-memory.mjs transposed|compressed SIDE PATH` prints the bytes by which saving a square
// float32 array raises the process's peak memory.
import { saveNpz, saveSafetensors } from '@strided/files';
import { StridedMemoryView } from '@strided/memoryview';

const [how, side, path] = process.argv.slice(2);
// Like small integers in real data, these compress, but not to nothing.
const row = Float32Array.from(
  { length: Number(side) },
  (_, i) => Math.imul(i, i * 2654435761) >>> 28,
);
const a = StridedMemoryView.from(row).broadcastTo([row.length, row.length]).copy();
const before = process.memoryUsage.rss();
if (how === 'transposed') saveSafetensors(path, { a: a.permuted([1, 0]) });
else saveNpz(path, { a }, { compress: true });
console.log(process.resourceUsage().maxRSS * 1024 - before);
