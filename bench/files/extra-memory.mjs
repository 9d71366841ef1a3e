// `node extra-memory.mjs URL` prints how many bytes reading the tensor `large` adds to the process's peak,
// beside the tensor itself.
import { openTensorsAsync } from 'strided';
import { peakBytes } from '../lib/peak.mjs';

// These load and compile `fetch` and the addon, which is no memory of the read's.
const file = await openTensorsAsync(new URL(process.argv[2]));
(await file.getAsync('small.0')).close();
await new Promise((resolve) => setTimeout(resolve, 500));

const before = process.memoryUsage.rss();
const array = await file.getAsync('large');
console.log(Math.max(peakBytes() - before - array.size * array.itemsize, 0));
