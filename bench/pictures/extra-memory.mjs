// `node extra-memory.mjs CASE` prints how many bytes a resize of cases.mjs adds to the
// process's peak, beside its picture and its result.
import { setTimeout as sleep } from 'node:timers/promises';
import { placementOf, resize, StridedMemoryView } from 'strided';
import { MEMORY_CASES } from './cases.mjs';

const [size, options] = MEMORY_CASES[process.argv[2]];
const filled = (shape, dtype) => StridedMemoryView.empty(shape, dtype).fill(1);
const result = placementOf(size, options).size;

// The first calls load code, which is no memory of the resize's.
for (let side = 300; side < 700; side += 20)
  resize(filled([side, 300, 3], 'uint8'), { ...options, size: [90, 250] }).close();
await sleep(50);

const picture = filled([...size, 3], 'uint8');
const out = options.mean ? filled([3, ...result], 'float32') : filled([...result, 3], 'uint8');
const before = process.memoryUsage.rss();
resize(picture, { ...options, out });
console.log(Math.max(process.resourceUsage().maxRSS * 1024 - before, 0));
