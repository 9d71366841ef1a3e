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

  /**
   * Maps all of a segment that another program has made, such as Python's `SharedMemory`.
   *
   * @throws `ERR_CLOSED` if there is no segment of that name.
   * @example
   * ```ts
   * const view = StridedMemoryView.zeros([8], 'uint8', { memoryResource: new SharedMemoryResource() });
   * console.log(SharedMemoryResource.open(view.ipcDescriptor().name).size >= 8); // true
   * ```
   */
  static open(name: string): MemoryBuffer;
  static open(name: string, extra?: unknown): MemoryBuffer {
    refuseOptions(extra);
    return bufferOver(openShared(name), true);
  }

  /**
   * Makes a segment that other processes can open, and reserves all of its memory at once.
   *
   * @throws `ERR_OUT_OF_MEMORY` if the system's shared memory is full.
   * @example
   * ```ts
   * console.log(new SharedMemoryResource().allocate(64).size); // 64
   * ```
   */
  allocate(size: number, options?: StreamOptions): MemoryBuffer {
    streamOption(options);
    return bufferOver(this.#open.add(allocateShared(sizeArgument(size), this)), true);
  }

  /**
   * Closes the buffer that {@link allocate} returned.
   *
   * @throws `ERR_ARGUMENT` for an address that it did not allocate.
   * @example
   * ```ts
   * const resource = new SharedMemoryResource();
   * const buffer = resource.allocate(64);
   * resource.deallocate(buffer.handle, 64);
   * console.log(buffer.closed); // true
   * ```
   */
  deallocate(ptr: bigint, size: number, options?: StreamOptions): void {
    streamOption(options);
    this.#open.close(ptr, size);
  }
}
