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
  takeStorageOf,
} from './memory-buffer.js';
export { SharedMemoryResource } from './shared-memory.js';
export { importHook, regionHook, regionOf, type Tensor, tensorOf } from './tensor.js';
