import { StridedError } from '@strided/layout';

/** There is no compiler to look for. */
export function compile(): never {
  const message = 'compiling CUDA needs NVRTC, which a browser cannot load; run this part in Node';
  throw new StridedError('ERR_UNAVAILABLE', message);
}
