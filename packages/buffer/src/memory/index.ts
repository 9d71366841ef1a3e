/** Memory: storages, the spaces that they lie in, the resources that make them, and streams. */

export { allocateHost, allocateIn, allocateLike, memoryStats } from './allocate.js';
export { watchAfter, watchCapsule } from './collector.js';
export { maxBufferSize, typeChecks } from './engine.js';
export { adoptMemory, type ExternalOptions } from './external.js';
export { excludeFromGrowth, reportGrowth } from './growth.js';
export { fitsHeap, heapCost, heapRoom, LITTLE_HEAP, LONGEST_ARRAY, newArray } from './heap.js';
export { allocateShared, mapStorage, openShared, segmentOf } from './mapped.js';
export { forbidTransfer, isMovable } from './movable.js';
export { OpenStorages } from './open-storages.js';
export { checkResource } from './resource.js';
export { HOST } from './space.js';
export { closeOnError, Storage, storageOverArray } from './storage.js';
export {
  adoptStream,
  bareStreams,
  closeAfter,
  handTo,
  orderAfter,
  protocolStream,
  shareStream,
  streamArgument,
  streamHandleOf,
  streamOf,
  streamOption,
} from './stream.js';
export type { Resource, StreamLike, StreamOptions } from './types.js';
