/**
 * What the other Strided packages build on. Programs should import `@strided/buffer` instead.
 *
 * @module
 */

export { addon, hasAddon } from './addon.js';
export { addressArgument, booleanOption, isObject, optionsOf, sizeArgument } from './arguments.js';
export { bufferOver, MemoryBuffer, storageOf } from './buffer.js';
export { watchAfter } from './collector.js';
export { checkWritable, copyRegion, copyRegionAsync, fillRegion } from './copy.js';
export type { Conversion, CopySettings, ScalarType } from './copy-settings.js';
export { dlpackDeviceOf, exportCapsule } from './export.js';
export { type Alias, aliasOf, borrowAlias, hostDataOf } from './expose.js';
export { adoptMemory, type HandleOptions } from './foreign.js';
export { importCapsule, importHook, importManaged, shareStream } from './import.js';
export { isBytes, storageOfArray, storageOfBytes } from './js-memory.js';
export { type Loan, lendTensor } from './lend.js';
export { canPin } from './pinning.js';
export { bytesOf, checkRegion, type Region, regionOf } from './region.js';
export {
  AllocationLedger,
  allocateBeside,
  allocateStorage,
  duplicateRegion,
  hostMemory,
  memoryStats,
} from './resource.js';
export { canShare, claimStorage, type SharedMemory, shareStorage } from './share.js';
export { Space } from './space.js';
export { orClose, Storage } from './storage.js';
export {
  adoptStream,
  bareStreams,
  handTo,
  orderAfter,
  protocolStream,
  streamArgument,
  streamHandleOf,
  streamOf,
} from './stream.js';
export type {
  Bytes,
  Capsule,
  DLPackOptions,
  DLPackProducer,
  MemoryResource,
  StreamLike,
  StreamOptions,
  Tensor,
} from './types.js';
