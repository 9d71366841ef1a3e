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

  /** Allocates `size` uninitialised bytes, ordered on `stream` or else on the legacy stream. */
  allocate(size: number, options?: StreamOptions): MemoryBuffer {
    const stream = streamOption(options);
    const bytes = sizeArgument(size);
    return bufferOver(this.#open.add(allocateIn(this.#space, bytes, this, stream)), true);
  }

  /** Closes the buffer that {@link allocate} returned for `ptr`. Closing it directly does the same. */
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

  /** Waits for the device, and gives the pool's unused memory back for other libraries to use. */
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

  /** Gives the blocks that are kept back to the system. The driver waits for the device to do that. */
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
