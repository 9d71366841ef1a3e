/** The public classes and types, and the ways between them and storages. */

export { allocateStorage } from './allocate.js';
export {
  bufferOver,
  type HandleOptions,
  hostMemory,
  isAnyBuffer,
  MemoryBuffer,
  type MemoryResource,
  retainStorageOf,
  storageOf,
} from './memory-buffer.js';
export { SharedMemoryResource } from './shared-memory.js';
export { regionHook, regionOf, type Tensor, tensorOf } from './tensor.js';
