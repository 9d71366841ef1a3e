/**
 * DLPack import and export. Any object with `__dlpack__` and `__dlpack_device__` is a producer.
 *
 * ```ts
 * import { importDLPack, toCapsule } from '@strided/dlpack';
 *
 * const { buffer, layout, dtype } = importDLPack(toCapsule(new Float32Array(6)));
 * buffer.close();
 * ```
 *
 * @module
 */

export type { Capsule, DLPackOptions, DLPackProducer } from '@strided/buffer';
export { DLDeviceType } from '@strided/buffer/internal/exchange';
export { capsuleFromPointer, capsuleToPointer, closeCapsule, isCapsule } from './capsule.js';
export { exportDLPack, toCapsule } from './export.js';
export { importDLPack } from './import.js';
export { isDLPackProducer } from './producer.js';
