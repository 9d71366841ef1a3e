import { describe, StridedError } from '@strided/layout/internal';
import {
  allocateHost,
  checkResource,
  closeOnError,
  type Storage,
  type StreamLike,
  streamArgument,
} from '../memory/index.js';
import { fillBytes } from './bytes.js';
import { hostMemory, isAnyBuffer, type MemoryResource, retainStorageOf } from './memory-buffer.js';

/** Allocates from `resource`, or from the host if there is none. */
export function allocateStorage(
  size: number,
  zeroed: boolean,
  resource?: MemoryResource | null,
  stream?: StreamLike | null,
): Storage {
  streamArgument(stream);
  if (resource === undefined || resource === null || resource === hostMemory) {
    return allocateHost(size, zeroed);
  }
  const buffer = checkResource(resource).allocate(size, { stream });
  if (!isAnyBuffer(buffer)) {
    const message = `a resource's allocate() must return a MemoryBuffer, got ${describe(buffer)}`;
    throw new StridedError('ERR_PROTOCOL', message);
  }
  // A storage of our own, because the resource may keep its buffer, or may only have lent it.
  const storage = retainStorageOf(buffer);
  buffer.close();
  return closeOnError(storage, () => {
    if (storage.size < size || storage.readonly) {
      const kind = storage.readonly ? 'read-only ' : '';
      const message = `a resource asked for ${size} writable bytes gave ${storage.size} ${kind}bytes`;
      throw new StridedError('ERR_PROTOCOL', message);
    }
    if (zeroed) fillBytes(storage, 0, { stream });
    return storage;
  });
}
