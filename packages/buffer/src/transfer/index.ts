/** Transfer: regions, and the copies, casts and fills between them. */

export {
  copyParts,
  copyPartsAsync,
  copyRows,
  copyRowsAsync,
  type PartsCopy,
  type RowCopy,
} from './batch.js';
export { compareOnGpu } from './compare.js';
export { conversionOf, roundsToNearest, scalarOf } from './conversion.js';
export { checkWritable, copyRegion, copyRegionAsync, duplicateRegion, fillRegion } from './copy.js';
export { transferFile, transferFileAsync } from './file.js';
export { gather } from './gather.js';
export { bytesOf, checkRegion, type Region } from './region.js';
