import type { MemoryBuffer, MemoryResource, StreamOptions } from '@strided/buffer';
import { bufferOver } from '@strided/buffer/internal/api';
import type { Space } from '@strided/buffer/internal/backend';
import { allocateIn, OpenStorages, streamOption } from '@strided/buffer/internal/memory';
import { sizeArgument } from '@strided/layout/internal';
import { deviceArgument, driver } from './driver.js';

/** What the three resources share. */
abstract class CudaResource implements MemoryResource {
  /** The CUDA device of the memory; -1 for pinned memory, which belongs to none. */
  readonly deviceId: number;
  /** Whether the CPU can address the memory. */
  readonly isHostAccessible: boolean;
  /** Whether a GPU can address the memory. */
  readonly isDeviceAccessible = true;
  readonly #space: Space;
  readonly #open = new OpenStorages();

  protected constructor(kind: Space['kind'], deviceId: number) {
    this.deviceId = deviceId;
    this.isHostAccessible = kind !== 'device';
    this.#space = { kind, device: deviceId };
  }

  /**
   * Allocates `size` uninitialised bytes, ordered on `stream` or else on the legacy stream.
   *
   * @throws `ERR_OUT_OF_MEMORY` if there is no room.
   * @example
   * ```ts
   * console.log(new Device(0).memoryResource.allocate(1024).deviceId); // 0
   * ```
   */
  allocate(size: number, options?: StreamOptions): MemoryBuffer {
    const stream = streamOption(options);
    const bytes = sizeArgument(size);
    return bufferOver(this.#open.add(allocateIn(this.#space, bytes, this, stream)), true);
  }

  /**
   * Closes the buffer that {@link allocate} returned for `ptr`. Closing it directly does the same.
   *
   * @throws `ERR_ARGUMENT` for an address that it did not allocate.
   * @example
   * ```ts
   * const { memoryResource } = new Device(0);
   * const buffer = memoryResource.allocate(1024);
   * memoryResource.deallocate(buffer.handle, 1024);
   * console.log(buffer.closed); // true
   * ```
   */
  deallocate(ptr: bigint, size: number, options?: StreamOptions): void {
    this.#open.close(ptr, size, streamOption(options));
  }
}

/** Memory on one device, from a pool. Allocating and freeing are queued on a stream, and never wait. */
export class DeviceMemoryResource extends CudaResource {
  /** Takes a `Device`, or its ordinal. */
  constructor(device: { readonly id: number } | number = 0) {
    super('device', deviceArgument(device));
  }

  /**
   * Waits for the device, and gives the pool's unused memory back for other libraries to use.
   *
   * @throws `ERR_CUDA` if the device's work has failed.
   * @example
   * ```ts
   * const device = new Device(0);
   * device.memoryResource.allocate(2 ** 20).close();
   * const { free } = device.memoryInfo();
   * device.memoryResource.trim();
   * console.log(device.memoryInfo().free >= free); // true
   * ```
   */
  trim(): void {
    driver().cudaTrim(this.deviceId);
  }
}

/** Page-locked host memory, which crosses the bus without the CPU. Freed blocks are kept for reuse. */
export class PinnedMemoryResource extends CudaResource {
  constructor() {
    super('pinned', -1);
    driver().cudaDeviceCount();
  }

  /**
   * Gives the freed blocks that are kept for reuse back to the system. The driver waits for the
   * device to do that.
   *
   * @throws `ERR_CUDA` if the driver fails.
   * @example
   * ```ts
   * const pinned = new PinnedMemoryResource();
   * const inUse = pinned.allocate(1024);
   * pinned.trim();
   * console.log(inUse.closed); // false
   * ```
   */
  trim(): void {
    driver().cudaTrimPinned();
  }
}

/** Memory that the driver moves to whichever of the host and the devices touches it. */
export class ManagedMemoryResource extends CudaResource {
  /** Takes a `Device`, or its ordinal. */
  constructor(device: { readonly id: number } | number = 0) {
    super('managed', deviceArgument(device));
  }
}
