// `node extra-memory.mjs CASE` prints how many bytes a resize of cases.mjs adds to the
// process's peak, beside its picture and its result.
import { setTimeout as sleep } from 'node:timers/promises';
import { placementOf, resize, StridedMemoryView } from 'strided';
import { peakBytes } from '../lib/peak.mjs';
import { MEMORY_CASES } from './cases.mjs';

const [size, options] = MEMORY_CASES[process.argv[2]];
const filled = (shape, dtype) => StridedMemoryView.empty(shape, dtype).fill(1);
const result = placementOf(size, options).size;

// The first calls load code, which is no memory of the resize's. They are small, so as to set no peak.
const small = filled([500, 300, 3], 'uint8');
for (let rows = 300; rows < 500; rows += 10)
  resize(small.sliced(`:${rows}`), { ...options, size: [90, rows % 20 ? 250 : 90] }).close();
await sleep(50);

const picture = filled([...size, 3], 'uint8');
const out = options.mean ? filled([3, ...result], 'float32') : filled([...result, 3], 'uint8');
const before = process.memoryUsage.rss();
resize(picture, { ...options, out });
console.log(Math.max(peakBytes() - before, 0));
