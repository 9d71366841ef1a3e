/// <reference path="./header.d.ts" />
/** Turns a program into the compiler's input, and gets its output from the cache or from NVRTC. */

import { describe, type Steps, StridedError, step } from '@strided/layout/internal';
import VIEW_HEADER from '../../include/strided/view.h';
import { driver, isAvailable } from '../driver.js';
import { keyOf, type Output, readEntry, writeEntry } from './cache.js';
import { type Compiler, findCompiler } from './find.js';

/** A program, checked. */
export interface Source {
  readonly text: string;
  readonly headers: readonly (readonly [name: string, text: string])[];
  readonly options: readonly string[];
  readonly checkBounds: boolean;
}

/** Device 0's own; for a device newer than the compiler, PTX that the driver compiles further. */
function defaultArchitecture({ architectures }: Compiler): string {
  const [major, minor] = driver().cudaComputeCapability(0);
  const own = 10 * major + minor;
  const nearest = architectures.findLast((known) => known <= own) ?? own;
  return nearest === own ? `sm_${own}` : `compute_${nearest}`;
}

function checkArchitecture(arch: string, { architectures, version }: Compiler): void {
  if (architectures.includes(Number.parseInt(arch.split('_')[1], 10))) return;
  throw new StridedError(
    'ERR_COMPILE',
    `NVRTC ${version.join('.')} cannot compile for ${arch}; it knows ${architectures.map((each) => `sm_${each}`).join(', ')}`,
  );
}

function architectureArgument(arch: unknown): string | undefined {
  if (arch === undefined && !isAvailable()) {
    const message =
      "there is no GPU to compile for; give an architecture, as in compile({ arch: 'sm_90' })";
    throw new StridedError('ERR_UNAVAILABLE', message);
  }
  if (arch === undefined || (typeof arch === 'string' && /^(sm|compute)_\d{2,3}[af]?$/.test(arch)))
    return arch;
  throw new StridedError(
    'ERR_ARGUMENT',
    `arch must be like 'sm_90' or 'compute_90', got ${describe(arch)}`,
  );
}

/** Whether the result may depend on the user's files, whose changes the cache would not see. */
function readsFiles({ text, headers, options }: Source): boolean {
  const includesByPath = (code: string): boolean =>
    /#\s*include\s*(["<]\s*([\\/.]|\w:)|\w)/.test(code);
  return (
    options.some((option) => /^\s*-(I|-?include|-pre-include)/.test(option)) ||
    [text, ...headers.map(([, header]) => header)].some(includesByPath)
  );
}

/** Compiles for `givenArch`, with the template instances in `names`. */
export function* compile(source: Source, givenArch: unknown, names: string[]): Steps<Output> {
  const wanted = architectureArgument(givenArch);
  const compiler = yield* findCompiler();
  const arch = wanted ?? defaultArchitecture(compiler);
  checkArchitecture(arch, compiler);
  const input = {
    source: source.text,
    headers: [['strided/view.h', VIEW_HEADER], ...source.headers] as [string, string][],
    options: [
      `--gpu-architecture=${arch}`,
      // Otherwise the working directory would be searched for headers.
      '--no-source-include',
      ...(source.checkBounds ? ['-DSTRIDED_CHECK_BOUNDS'] : []),
      ...source.options,
      ...(compiler.headers === undefined ? [] : [`--include-path=${compiler.headers}`]),
    ],
    names,
  };
  const key = readsFiles(source) ? undefined : keyOf([compiler.identity, input]);
  const cached = key === undefined ? undefined : readEntry(key);
  if (cached !== undefined) return cached;
  const output = yield* step(
    () => driver().cudaCompile(compiler.place, input),
    () => driver().cudaCompileAsync(compiler.place, input),
  );
  if (typeof output === 'string') {
    throw new StridedError(
      'ERR_COMPILE',
      `the program does not compile for ${arch}:\n${output.trimEnd()}`,
    );
  }
  if (key !== undefined) writeEntry(key, output);
  return output;
}
