import type { MemoryBuffer, MemoryResource, StreamOptions } from '@strided/buffer';
import {
  AllocationLedger,
  isObject,
  optionsOf,
  Space,
  Storage,
  sizeArgument,
  streamArgument,
} from '@strided/buffer/internal';
import type { Device } from './device.js';
import { deviceArgument, driver } from './driver.js';

/** What the three resources share. */
abstract class CudaResource implements MemoryResource {
  /** The CUDA device of the memory; -1 for pinned memory, which belongs to none. */
  readonly deviceId: number;
  /** Whether the CPU can address the memory. */
  readonly isHostAccessible: boolean;
  /** Whether a GPU can address the memory. */
  readonly isDeviceAccessible = true;
  readonly #space: number;
  readonly #ledger = new AllocationLedger();

  protected constructor(kind: number, deviceId: number) {
    this.deviceId = deviceId;
    this.isHostAccessible = kind !== Space.device;
    this.#space = kind + 4 * Math.max(deviceId, 0);
  }

  /** Allocates `size` uninitialised bytes, ordered on `stream` or else on the legacy stream. */
  allocate(size: number, options?: StreamOptions): MemoryBuffer {
    const { stream } = optionsOf(options);
    const bytes = sizeArgument(size);
    const device = this.deviceId < 0 ? null : this.deviceId;
    const handle = driver().cudaAllocate(
      device,
      this.isHostAccessible,
      bytes,
      streamArgument(stream),
    );
    const storage = new Storage(handle, null, bytes, this.#space);
    if (isObject(stream)) storage.origin = { stream };
    return this.#ledger.add(storage, this);
  }

  /** Closes the buffer that {@link allocate} returned for `ptr`. Closing it directly does the same. */
  deallocate(ptr: bigint, size: number, options?: StreamOptions): void {
    this.#ledger.close(ptr, size, options);
  }
}

/** Memory on one device, from a pool. Allocating and freeing are queued on a stream, and never wait. */
export class DeviceMemoryResource extends CudaResource {
  constructor(device: Device | number = 0) {
    super(Space.device, deviceArgument(device));
  }

  /** Waits for the device, and gives the pool's unused memory back for other libraries to use. */
  trim(): void {
    driver().cudaTrim(this.deviceId);
  }
}

/** Page-locked host memory, which crosses the bus without the CPU. It is slow to allocate, so reuse it. */
export class PinnedMemoryResource extends CudaResource {
  constructor() {
    super(Space.pinned, -1);
    driver().cudaDeviceCount();
  }
}

/** Memory that the driver moves to whichever of the host and the devices touches it. */
export class ManagedMemoryResource extends CudaResource {
  constructor(device: Device | number = 0) {
    super(Space.managed, deviceArgument(device));
  }
}
