// Parts of the CUDA toolkit, from NVIDIA's Python packages. None needs a GPU.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The repository. */
export const root = fileURLToPath(new URL('../..', import.meta.url));

/** Where downloads and builds for CUDA are kept. */
export const cache = join(root, '.cache/cuda');

/** The project's Python, or the system's. */
export const python = [join(root, '.venv/bin/python')].find(existsSync) ?? 'python3';

// CUDA 12.0, because a driver compiles only PTX that is as old as itself.
const versions = { nvrtc: '12.0.76', nvcc: '12.0.76', runtime: '12.0.107' };

/**
 * Returns `directory`, which `fill` makes first if it is missing. It appears whole or not at all, so
 * processes may race to make it.
 */
export function cached(directory, fill) {
  if (existsSync(directory)) return directory;
  mkdirSync(dirname(directory), { recursive: true });
  const draft = mkdtempSync(`${directory}-`);
  try {
    fill(draft);
    renameSync(draft, directory);
  } catch (error) {
    if (!existsSync(directory)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return directory;
}

/** The directory of `nvrtc`, `nvcc` (which holds ptxas) or `runtime` (which holds cuda.h). */
export function toolkit(part) {
  const directory = cached(join(cache, `${part}-${versions[part]}`), (draft) => {
    const options = ['--quiet', '--disable-pip-version-check', '--no-deps', '--only-binary=:all:'];
    // Headers suit any host, and 12.0 was published for this platform alone.
    options.push('--platform=manylinux1_x86_64', `--target=${draft}`);
    const requirement = `nvidia-cuda-${part}-cu12==${versions[part]}`;
    execFileSync(python, ['-m', 'pip', 'install', ...options, requirement]);
  });
  return join(directory, 'nvidia', `cuda_${part}`);
}
