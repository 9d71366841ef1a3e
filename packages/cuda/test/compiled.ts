import { runSource } from '../../../test/support/child.js';

export const TEXT = 'extern "C" __global__ void k(int* x) { *x = 1; }';

/** Compiles in a process of its own, with its cache in `folder`. Gives the PTX, or the error. */
export function compiledIn(
  folder,
  { env = {}, text = TEXT, options = {}, settings = { arch: 'sm_80' }, before = '' } = {},
) {
  const source = `
    import { Program } from '@strided/cuda';
    ${before}
    const [text, options, settings] = ${JSON.stringify([text, options, settings])};
    await new Program(text, options).compileAsync(settings).then(
      (code) => console.log(code.ptx),
      (error) => console.log(error.code + ': ' + error.message),
    );`;
  const unset = {
    CONDA_PREFIX: '',
    CUDA_HOME: '',
    CUDA_PATH: '',
    STRIDED_NVRTC: '',
    CUDA_VISIBLE_DEVICES: '',
  };
  return runSource(source, { env: { ...unset, STRIDED_CACHE_DIR: folder, ...env } });
}
