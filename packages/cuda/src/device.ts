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

  /**
   * The number of CUDA devices.
   *
   * @throws `ERR_UNAVAILABLE`, with the reason, if there is no driver or no device.
   * @example
   * ```ts
   * console.log(Device.count() > 0); // true
   * ```
   */
  static count(): number {
    return driver().cudaDeviceCount();
  }

  /**
   * The newest version of CUDA that the driver supports, such as `[12, 4]`.
   *
   * @throws `ERR_UNAVAILABLE`, with the reason, if there is no driver or no device.
   * @example
   * ```ts
   * console.log(Device.driverVersion()[0] >= 12); // true
   * ```
   */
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

  /**
   * The device's free and total memory, in bytes.
   *
   * @throws `ERR_CUDA` if the driver fails.
   * @example
   * ```ts
   * const { free, total } = new Device(0).memoryInfo();
   * console.log(free <= total); // true
   * ```
   */
  memoryInfo(): MemoryInfo {
    return driver().cudaMemoryInfo(this.id);
  }

  /**
   * Makes a stream: a queue of work for the GPU, which may overlap that of every other stream, the
   * default one included.
   *
   * @throws `ERR_CUDA` if the driver fails.
   * @example
   * ```ts
   * console.log(new Device(0).createStream().record().isDone); // true
   * ```
   */
  createStream(): Stream;
  createStream(extra?: unknown): Stream {
    refuseOptions(extra);
    return createStream(this.id);
  }

  /**
   * Makes an event, with which `stream.record(event)` marks a point in a stream's work.
   *
   * @throws `ERR_CUDA` if the driver fails.
   * @example
   * ```ts
   * console.log(new Device(0).createEvent().isDone); // true
   * ```
   */
  createEvent(options?: EventOptions): Event {
    return new Event(options);
  }

  /**
   * Blocks until all work on the device has finished, that of other libraries included.
   *
   * @throws `ERR_CUDA` if that work has failed.
   * @example
   * ```ts
   * const device = new Device(0);
   * const event = device.createStream().record();
   * device.synchronize();
   * console.log(event.isDone); // true
   * ```
   */
  synchronize(): void {
    driver().cudaDeviceSynchronize(this.id);
  }

  /**
   * The id and the name, such as `Device(0, NVIDIA H100 80GB HBM3)`. It never throws.
   *
   * @example
   * ```ts
   * console.log(`${new Device(0)}`.startsWith('Device(0, ')); // true
   * ```
   */
  toString(): string {
    return `Device(${this.id}, ${this.name})`;
  }
}
