import { refuseOptions } from '@strided/layout/internal';
import { deviceArgument, driver } from './driver.js';
import { Event, type EventOptions } from './event.js';
import { DeviceMemoryResource } from './resources.js';
import { createStream, defaultStreamOf, type Stream } from './stream.js';

/** A device's memory, in bytes, counting every process. */
export interface MemoryInfo {
  free: number;
  total: number;
}

/** What a launch on a device must keep within. */
export interface DeviceProperties {
  multiprocessorCount: number;
  warpSize: number;
  maxThreadsPerBlock: number;
  maxThreadsPerMultiprocessor: number;
  /** The largest extents of a block, and of a grid. */
  maxBlock: [x: number, y: number, z: number];
  maxGrid: [x: number, y: number, z: number];
  /** A kernel's own `__shared__` arrays and its launch's `sharedBytes`, together. */
  maxSharedBytesPerBlock: number;
  maxSharedBytesPerMultiprocessor: number;
}

/** By ordinal, so that all `Device` objects for one GPU give the same ones. */
const resources: DeviceMemoryResource[] = [];
const defaultStreams: Stream[] = [];

/**
 * One GPU, through its primary context, which PyTorch, CuPy and JAX use too. No device is ever made
 * current: each call binds the context that it needs, and restores the caller's.
 */
export class Device {
  /** The ordinal, among the devices that `CUDA_VISIBLE_DEVICES` leaves. */
  readonly id: number;

  /** The number of devices. With none it throws `ERR_UNAVAILABLE`, which gives the reason. */
  static count(): number {
    return driver().cudaDeviceCount();
  }

  /** The newest CUDA that the driver supports, such as `[12, 4]`. It throws as {@link count} does. */
  static driverVersion(): [major: number, minor: number] {
    return driver().cudaDriverVersion();
  }

  constructor(id = 0) {
    this.id = deviceArgument(id);
  }

  /** Such as `NVIDIA H100 80GB HBM3`. */
  get name(): string {
    return driver().cudaDeviceName(this.id);
  }

  /** Such as `[9, 0]`. */
  get computeCapability(): [major: number, minor: number] {
    return driver().cudaComputeCapability(this.id);
  }

  /** The limits on threads and shared memory. */
  get properties(): DeviceProperties {
    return driver().cudaDeviceProperties(this.id);
  }

  /** Allocates memory on this device. */
  get memoryResource(): DeviceMemoryResource {
    resources[this.id] ??= new DeviceMemoryResource(this.id);
    return resources[this.id];
  }

  /** The legacy default stream, on which work runs unless told otherwise. */
  get defaultStream(): Stream {
    defaultStreams[this.id] ??= defaultStreamOf(this.id);
    return defaultStreams[this.id];
  }

  /** The free and the total memory. */
  memoryInfo(): MemoryInfo {
    return driver().cudaMemoryInfo(this.id);
  }

  /** A new stream, whose work may overlap that of every other, the default one included. */
  createStream(): Stream;
  createStream(extra?: unknown): Stream {
    refuseOptions(extra);
    return createStream(this.id);
  }

  /** A new event, for `stream.record(event)`. */
  createEvent(options?: EventOptions): Event {
    return new Event(options);
  }

  /** Blocks until all work on the device has finished, that of other libraries included. */
  synchronize(): void {
    driver().cudaDeviceSynchronize(this.id);
  }

  /** Such as `Device(0, NVIDIA H100 80GB HBM3)`. */
  toString(): string {
    return `Device(${this.id}, ${this.name})`;
  }
}
