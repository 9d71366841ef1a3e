/**
 * CUDA devices, streams, events and memory resources.
 *
 * ```ts
 * const device = new Device(0);
 * using stream = device.createStream();
 * using buffer = device.memoryResource.allocate(1024, { stream });
 * buffer.fill(0);
 * await stream.done();
 * ```
 *
 * @module
 */

export { Device, type MemoryInfo } from './device.js';
export { isAvailable } from './driver.js';
export { Event, type EventOptions } from './event.js';
export { DeviceMemoryResource, ManagedMemoryResource, PinnedMemoryResource } from './resources.js';
export { Stream } from './stream.js';
