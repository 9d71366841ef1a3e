// Parts of the CUDA toolkit, from NVIDIA's Python packages. None needs a GPU.
import { join } from 'node:path';
import { pipPackages } from '../lib/cache.mjs';
import { root } from '../lib/run.mjs';

/** Where downloads and builds for CUDA are kept. */
export const cache = join(root, '.cache/cuda');

// The compilers are CUDA 12.0's, because a driver compiles only PTX that is as old as itself.
const versions = { nvrtc: '12.0.76', nvcc: '12.0.76', runtime: '12.9.79' };

/** A folder with these wheels, as a `site-packages` has them. */
export function wheels(name, requirements, platform = 'manylinux2014_x86_64') {
  return pipPackages(join(cache, name), requirements, [
    '--only-binary=:all:',
    `--platform=${platform}`,
  ]);
}

/** The directory of `nvrtc`, `nvcc` (which holds ptxas) or `runtime` (which holds cuda.h). */
export function toolkit(part) {
  // Headers suit any host, and 12.0 was published for x64 alone.
  const requirement = `nvidia-cuda-${part}-cu12==${versions[part]}`;
  return join(wheels(`${part}-${versions[part]}`, [requirement]), 'nvidia', `cuda_${part}`);
}
