/** Memory: storages, the spaces that they lie in, the resources that make them, and streams. */

export { allocateHost, allocateIn, allocateLike, memoryStats } from './allocate.js';
export {
  acquiring,
  addCycleCollector,
  addWeight,
  collectAll,
  collectOnce,
  countDropped,
  countWatched,
  makeRoom,
  retrying,
  unwatch,
  watch,
} from './collector.js';
export { Descriptor } from './descriptor.js';
export { maxBufferSize, typeChecks } from './engine.js';
export { adoptMemory, type ExternalOptions } from './external.js';
export { fitsHeap, heapCost, heapRoom, LITTLE_HEAP, LONGEST_ARRAY, newArray } from './heap.js';
export type { Holder } from './holders.js';
export { prepareToHold } from './holding.js';
export { allocateShared, describeSegment, mapStorage, openShared } from './mapped.js';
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
