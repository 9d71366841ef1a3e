/**
 * CUDA devices, streams, events, memory resources and kernels.
 *
 * ```ts
 * const device = new Device(0);
 * const stream = device.createStream();
 * const buffer = device.memoryResource.allocate(1024, { stream });
 * buffer.fill(0);
 * await stream.done();
 * ```
 *
 * @module
 */

export { Device, type DeviceProperties, type MemoryInfo } from './device.js';
export { isAvailable } from './driver.js';
export { Event, type EventOptions } from './event.js';
export type { Extents, Kernel, LaunchOptions } from './kernel.js';
export { ObjectCode } from './object-code.js';
export { type CompileOptions, Program, type ProgramOptions } from './program.js';
export { DeviceMemoryResource, ManagedMemoryResource, PinnedMemoryResource } from './resources.js';
export type { ArgumentOf, Fitting, ParameterType } from './signature.js';
export { Stream } from './stream.js';
