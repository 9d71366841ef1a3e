/** Transfer: regions, and the copies, casts and fills between them. */

export { compareOnGpu } from './compare.js';
export { conversionOf, roundsToNearest, scalarOf } from './conversion.js';
export { copyRegion, duplicateRegion, fillRegion } from './copy.js';
export { gather } from './gather.js';
export { checkWritable, JobStep, runJob, startJob } from './job.js';
export { bytesOf, checkRegion, type Region } from './region.js';
