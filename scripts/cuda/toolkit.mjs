// Parts of the CUDA toolkit, from NVIDIA's Python packages. None needs a GPU.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { cached, python } from '../lib/cache.mjs';
import { root } from '../lib/run.mjs';

/** Where downloads and builds for CUDA are kept. */
export const cache = join(root, '.cache/cuda');

// The compilers are CUDA 12.0's, because a driver compiles only PTX that is as old as itself.
const versions = { nvrtc: '12.0.76', nvcc: '12.0.76', runtime: '12.9.79' };

/** The directory of `nvrtc`, `nvcc` (which holds ptxas) or `runtime` (which holds cuda.h). */
export function toolkit(part) {
  const directory = cached(join(cache, `${part}-${versions[part]}`), (draft) => {
    const options = ['--quiet', '--disable-pip-version-check', '--no-deps', '--only-binary=:all:'];
    // Headers suit any host, and 12.0 was published for x64 alone.
    options.push('--platform=manylinux2014_x86_64', `--target=${draft}`);
    const requirement = `nvidia-cuda-${part}-cu12==${versions[part]}`;
    execFileSync(python, ['-m', 'pip', 'install', ...options, requirement]);
  });
  return join(directory, 'nvidia', `cuda_${part}`);
}
