/**
 * The CUDA Array Interface and NumPy's array interface: dicts that describe memory by its address.
 *
 * ```ts
 * import { importArrayInterface } from '@strided/cai';
 *
 * const data = new Uint8Array([0x3f, 0x80, 0, 0]);
 * const tensor = importArrayInterface({
 *   __array_interface__: { shape: [1], typestr: '>f4', data, version: 3 },
 * });
 * ```
 *
 * @module
 */

export { exportCudaArrayInterface, importCudaArrayInterface } from './cuda.js';
export { exportArrayInterface, importArrayInterface } from './host.js';
export { type InterfaceContents, readInterface } from './read.js';
export type {
  ArrayInterface,
  ArrayInterfaceProducer,
  CudaArrayInterface,
  CudaArrayInterfaceProducer,
  InterfaceDict,
} from './types.js';
