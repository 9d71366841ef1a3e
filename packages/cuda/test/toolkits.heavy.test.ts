// Kernels that use CUDA's own headers, compiled by each kind of toolkit that users install.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { wheels } from '../../../scripts/cuda/toolkit.mjs';
import { python } from '../../../scripts/lib/cache.mjs';
import { condaEnvironment } from '../../../scripts/lib/conda.mjs';
import { directoryWith } from '../../../test/package/projects.js';
import { simulatedDriverEnv } from '../../../test/support/cuda.mjs';
import { compiledIn } from './compiled.js';
import { HEADER_KERNELS } from './header-kernels.js';

const compiled = (setting) => compiledIn(directoryWith(), setting);

// These are the commands that the error for a missing header gives.
const wheels12 = () => wheels('toolkit-12.9', ['cuda-toolkit[nvrtc,cudart,cccl,nvcc]==12.9.*']);
const wheels13 = () => wheels('toolkit-13.0', ['cuda-toolkit[nvrtc,cudart,cccl,crt]==13.0.*']);

/** A Python that has only the packages in these folders. */
function pythonWith(...folders) {
  const venv = directoryWith();
  execFileSync(python, ['-m', 'venv', '--without-pip', venv]);
  return { STRIDED_PYTHON: join(venv, 'bin/python'), PYTHONPATH: folders.join(':') };
}

function condaToolkit(version) {
  const parts = ['nvrtc', 'cudart-dev', 'cccl', 'crt-dev_linux-64'];
  const prefix = condaEnvironment(...parts.map((part) => `cuda-${part}=${version}`));
  return { STRIDED_PYTHON: '/no/python', CONDA_PREFIX: prefix };
}

describe.each([
  ["CUDA 12's wheels", '12.9', () => pythonWith(wheels12())],
  ["CUDA 13's wheels", '13.0', () => pythonWith(wheels13())],
  ["conda's CUDA 12", '12.9', () => condaToolkit('12.9')],
  ["conda's CUDA 13", '13.2', () => condaToolkit('13.2')],
])('with %s', (_, release, environment) => {
  test.each(HEADER_KERNELS)('a kernel that uses %s compiles', async (_, text, instruction) => {
    const ptx = await compiled({ text, env: environment() });
    expect(ptx).toContain(`release ${release},`);
    expect(ptx).toMatch(instruction);
  });
});

describe('with NVRTC 12 and 13', () => {
  const env = () => pythonWith(wheels12(), wheels13());

  test.each([
    ['sm_70', 12],
    ['compute_60', 12],
    ['sm_75', 13],
  ])('%s is compiled by %i', async (arch, major) => {
    expect(await compiled({ env: env(), settings: { arch } })).toContain(`release ${major}.`);
  });

  test('one process uses both, each with its own headers', async () => {
    const [, text, instruction] = HEADER_KERNELS.find(([name]) => name === 'mma.h');
    const before = `console.log(new Program(${JSON.stringify(text)}).compile({ arch: 'sm_90' }).ptx);`;
    const output = await compiled({ env: env(), text, before, settings: { arch: 'sm_70' } });
    const [, first, second] = output.split('Cuda compilation tools, ');
    expect([first, second].map((ptx) => [ptx.slice(0, 10), instruction.test(ptx)])).toEqual([
      ['release 13', true],
      ['release 12', true],
    ]);
  });

  test('a device that 13 has dropped gets 12, under a driver of 13', async () => {
    const driver = simulatedDriverEnv({ VERSION: 13000, MAJOR: 7 }, env());
    expect(await compiled({ env: driver, settings: {} })).toMatch(/release 12.*\.target sm_70/s);
  });
});

test.each([
  ['only 13', () => pythonWith(wheels13()), /^ERR_COMPILE: NVRTC 13.0 cannot compile for sm_70/],
  ['none', () => ({ STRIDED_NVRTC: directoryWith() }), /^ERR_UNAVAILABLE.* needs NVRTC 12,/],
])('with %s installed, the advice for sm_70 is to install 12', async (_, environment, problem) => {
  const message = await compiled({ env: environment(), settings: { arch: 'sm_70' } });
  expect(message).toMatch(problem);
  expect(message).toContain('pip install nvidia-cuda-nvrtc-cu12');
});

test('an NVRTC that ctypes has loaded finds its built-ins and its headers', async () => {
  const [[, text, instruction]] = HEADER_KERNELS;
  const before = `const { startPython } = await import('@strided/python');
    startPython().import('ctypes').CDLL('${wheels13()}/nvidia/cu13/lib/libnvrtc.so.13');`;
  const ptx = await compiled({ env: pythonWith(), text, before });
  expect([ptx.includes('release 13.0'), instruction.test(ptx)]).toEqual([true, true]);
});

test.each([
  ['12.9', 'nvidia-cuda-nvrtc-cu12==12.9.86', 'cuda-toolkit[nvrtc,cudart,cccl,nvcc]==12.9.*'],
  ['13.0', 'nvidia-cuda-nvrtc==13.0.88', 'cuda-toolkit[nvrtc,cudart,cccl,crt]==13.0.*'],
])('NVRTC %s with no headers names the wheels that have them', async (version, alone, all) => {
  const env = pythonWith(wheels(`nvrtc-alone-${version}`, [alone]));
  expect(await compiled({ env, text: '#include <mma.h>' })).toContain(`pip install "${all}"`);
});
