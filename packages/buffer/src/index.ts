/**
 * Reference-counted host and device memory.
 *
 * ```ts
 * import { hostMemory } from '@strided/buffer';
 *
 * const buffer = hostMemory.allocate(1024);
 * buffer.fill(0xff);
 * ```
 *
 * @module
 */

export type {
  Bytes,
  Capsule,
  DLPackOptions,
  DLPackProducer,
  HandleOptions,
  MemoryResource,
  StreamLike,
  StreamOptions,
  Tensor,
} from './internal.js';
export { hostMemory, MemoryBuffer, memoryStats, SharedMemoryResource } from './internal.js';
