/** The headers that were installed with an NVRTC. */

import { fs, paths } from './node.js';

/** One header of each package that has some: the runtime's, the compiler's, and libcu++ with CUB. */
const SAMPLES = ['cuda_fp16.h', 'crt/mma.h', 'cuda/std/version'];

/** From the library's folder. CUDA 12 has a wheel for each package, and CUDA 13 a folder for libcu++. */
const FOLDERS = [
  '../include',
  '../../include',
  ...['runtime', 'nvcc', 'cccl'].map((name) => `../../cuda_${name}/include`),
].flatMap((folder) => [folder, `${folder}/cccl`]);

/** The folders to include from, and a file of each package that is there. */
export function toolkitHeaders(library: string): { folders: string[]; samples: string[] } {
  const { dirname, isAbsolute, join } = paths();
  // In conda the library is a link into the folder of its target, which has the headers.
  const homes =
    isAbsolute(library) && fs().existsSync(library) ? [fs().realpathSync(library), library] : [];
  const candidates = homes.flatMap((file) => FOLDERS.map((each) => join(dirname(file), each)));
  const found = SAMPLES.flatMap((sample) => {
    const folder = candidates.find((each) => fs().existsSync(join(each, sample)));
    return folder === undefined ? [] : [{ folder, file: join(folder, sample) }];
  });
  return {
    folders: [...new Set(found.map(({ folder }) => folder))],
    samples: found.map(({ file }) => file),
  };
}

/** A line to add to the compiler's log, if that tells of a file that was not found. */
export function missingHeaderFix(log: string, [major, minor]: readonly number[]): string {
  if (!/open source file/.test(log)) return '';
  const parts = `cudart,cccl,${major === 12 ? 'nvcc' : 'crt'}`;
  return (
    `\nFor a header of CUDA's, run \`pip install "cuda-toolkit[nvrtc,${parts}]==${major}.${minor}.*"\`; ` +
    'give one of your own in `headers`, or its folder with -I in `options`'
  );
}
