/** Memory spaces as DLPack numbers them. */

import type { Space } from '../../backend/index.js';
import type { Storage } from '../../memory/index.js';
import * as Type from './generated/device-type.js';

/** The DLPack device types that Strided reads and writes. */
export const DLDeviceType = Object.freeze({
  CPU: Type.CPU,
  CUDA: Type.CUDA,
  CUDAHost: Type.CUDA_HOST,
  CUDAManaged: Type.CUDA_MANAGED,
} as const);

const TYPE_OF_KIND: Record<Space['kind'], number> = {
  host: Type.CPU,
  device: Type.CUDA,
  pinned: Type.CUDA_HOST,
  managed: Type.CUDA_MANAGED,
};

/** The answer to `__dlpack_device__`. DLPack numbers only device memory. */
export function dlpackDeviceOf(storage: Storage): [type: number, id: number] {
  storage.check();
  const { kind, device } = storage.space;
  return [TYPE_OF_KIND[kind], kind === 'device' ? device : 0];
}
