import { refuseOptions, sizeArgument } from '@strided/layout/internal';
import {
  allocateShared,
  OpenStorages,
  openShared,
  type StreamOptions,
  streamOption,
} from '../memory/index.js';
import { bufferOver, type MemoryBuffer, type MemoryResource } from './memory-buffer.js';

/**
 * Host memory that the user's other processes can open. Each allocation is a segment of its own,
 * whose name lasts until it is closed, or is dropped and has been opened.
 *
 * ```ts
 * const frame = StridedMemoryView.empty(shape, 'uint8', { memoryResource: new SharedMemoryResource() });
 * child.send(frame.ipcDescriptor());
 * ```
 */
export class SharedMemoryResource implements MemoryResource {
  readonly deviceId = -1;
  readonly isHostAccessible = true;
  readonly isDeviceAccessible = false;
  readonly #open = new OpenStorages();

  /** Maps all of a segment that another program has made, such as Python's `SharedMemory`. */
  static open(name: string): MemoryBuffer;
  static open(name: string, extra?: unknown): MemoryBuffer {
    refuseOptions(extra);
    return bufferOver(openShared(name), true);
  }

  /** Reserves all of the memory at once, or throws `ERR_OUT_OF_MEMORY`. */
  allocate(size: number, options?: StreamOptions): MemoryBuffer {
    streamOption(options);
    return bufferOver(this.#open.add(allocateShared(sizeArgument(size), this)), true);
  }

  /** Closes the buffer that {@link allocate} returned. */
  deallocate(ptr: bigint, size: number, options?: StreamOptions): void {
    streamOption(options);
    this.#open.close(ptr, size);
  }
}
