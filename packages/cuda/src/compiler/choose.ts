/** Chooses the architecture to compile for, and a compiler that knows it. */

import { describe, type Steps, StridedError } from '@strided/layout/internal';
import { driver, isAvailable } from '../driver.js';
import { type Compiler, type Found, findCompilers } from './find.js';

const [OLDEST_MAJOR, NEWEST_MAJOR] = [12, 13];

/** The oldest architecture of CUDA 12, and of CUDA 13. */
const [OLDEST_ARCHITECTURE, OLDEST_FOR_13] = [50, 75];

interface Choice {
  compiler: Compiler;
  arch: string;
}

/** What device 0 gets. It is kept, since finding that no compiler knows the device asks Python. */
let forDevice: Choice | undefined;

/** Newest first. A driver runs no code from a later major version than its own. */
function usableMajors(): number[] {
  const newest = isAvailable() ? driver().cudaDriverVersion()[0] : NEWEST_MAJOR;
  return Array.from({ length: newest - OLDEST_MAJOR + 1 }, (_, back) => newest - back);
}

function knowing(number: number): (compiler: Compiler) => boolean {
  return ({ architectures }) => architectures.includes(number);
}

function refusal(arch: string, number: number, { compilers, failures }: Found): StridedError {
  const majors = number < OLDEST_FOR_13 ? [OLDEST_MAJOR] : usableMajors();
  const wheel = majors[0] === 12 ? 'nvidia-cuda-nvrtc-cu12' : `"nvidia-cuda-nvrtc==${majors[0]}.*"`;
  const fix = `run \`pip install ${wheel}\`, or set STRIDED_NVRTC to the library`;
  const reasons = failures.map((failure) => ` (${failure})`).join('');
  if (compilers.length === 0) {
    const named = process.env.STRIDED_NVRTC;
    const where = named ? `at STRIDED_NVRTC, ${describe(named)}` : 'on this machine';
    const problem = `compiling for ${arch} needs NVRTC ${majors.join(' or ')}, and there is none ${where}`;
    return new StridedError('ERR_UNAVAILABLE', `${problem}${reasons}; ${fix}`);
  }
  const each = compilers.map(
    ({ version, architectures }) =>
      `NVRTC ${version.join('.')} cannot compile for ${arch}; it knows ${architectures.map((known) => `sm_${known}`).join(', ')}`,
  );
  const isRemedied =
    number >= OLDEST_ARCHITECTURE && !compilers.some(({ version }) => version[0] === majors[0]);
  return new StridedError(
    'ERR_COMPILE',
    `${each.join('. ')}${reasons}${isRemedied ? `; ${fix}` : ''}`,
  );
}

/** Device 0's own; for a device newer than every compiler, PTX that the driver compiles further. */
function* chooseForDevice(): Steps<Choice> {
  if (!isAvailable()) {
    const message =
      "there is no GPU to compile for; give an architecture, as in compile({ arch: 'sm_90' })";
    throw new StridedError('ERR_UNAVAILABLE', message);
  }
  const [major, minor] = driver().cudaComputeCapability(0);
  const own = 10 * major + minor;
  const found = yield* findCompilers(usableMajors(), knowing(own));
  const known = found.compilers.flatMap(({ architectures }) => architectures);
  const nearest = Math.max(...known.filter((each) => each <= own));
  const compiler = found.compilers.find(knowing(nearest));
  if (compiler === undefined) throw refusal(`sm_${own}`, own, found);
  return { compiler, arch: nearest === own ? `sm_${own}` : `compute_${nearest}` };
}

/** Throws, with the command that installs one, if no compiler knows the architecture. */
export function* chooseCompiler(arch: unknown): Steps<Choice> {
  if (arch === undefined) {
    forDevice ??= yield* chooseForDevice();
    return forDevice;
  }
  if (typeof arch !== 'string' || !/^(sm|compute)_\d{2,3}[af]?$/.test(arch)) {
    const message = `arch must be like 'sm_90' or 'compute_90', got ${describe(arch)}`;
    throw new StridedError('ERR_ARGUMENT', message);
  }
  const number = Number.parseInt(arch.split('_')[1], 10);
  const found = yield* findCompilers(usableMajors(), knowing(number));
  const compiler = found.compilers.find(knowing(number));
  if (compiler === undefined) throw refusal(arch, number, found);
  return { compiler, arch };
}
