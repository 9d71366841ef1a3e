/** Transfer: regions, and the copies, casts and fills between them. */

export { conversionOf } from './conversion.js';
export { checkWritable, copyRegion, copyRegionAsync, duplicateRegion, fillRegion } from './copy.js';
export { gather } from './gather.js';
export { bytesOf, checkRegion, type Region } from './region.js';
