import { choose, reasonFor } from './choice.js';
import { executableOption, type PythonOptions, probe } from './locate.js';
import { fatalProblem, libstdcxxProblem, type PythonProblem } from './problems.js';

/** What {@link inspectPython} found. */
export interface PythonReport {
  /** The executable's own path, or what was tried if it did not run. */
  executable: string;
  /** Why this Python is the one, such as `STRIDED_PYTHON names it`. */
  reason: string;
  /** The folder of its virtual environment; null if it has none. */
  environment: string | null;
  /** Such as `3.12.1`; null if it did not run. */
  version: string | null;
  /** The shared library that would be loaded; null if there is none. */
  libpython: string | null;
  /** The versions of the array libraries installed, by distribution name. */
  libraries: Record<string, string>;
  problems: PythonProblem[];
  /** Whether no problem is fatal. */
  usable: boolean;
}

const ARRAY_LIBRARIES = [
  'numpy',
  'torch',
  'jax',
  'cupy',
  'cupy-cuda12x',
  'cupy-cuda13x',
  'cuda-core',
  'numba',
  'tensorflow',
  'pyarrow',
  'apache-tvm-ffi',
  'ml_dtypes',
  'pillow',
];

/**
 * Reports on the Python that `startPython(options)` would start, without starting it. What is wrong
 * with that Python is in `problems`.
 *
 * @throws `ERR_ARGUMENT` for a wrong option.
 * @example
 * ```ts
 * console.log(inspectPython({ executable: 'no-such-python' }).usable); // false
 * ```
 */
export function inspectPython(options?: PythonOptions): PythonReport {
  const choice = choose(executableOption(options));
  const { executable } = choice;
  const answer = probe(executable, ARRAY_LIBRARIES);
  const found = typeof answer === 'string' ? undefined : answer;
  const fatal = fatalProblem(executable, answer);
  const lesser = found?.basePrefix === undefined ? undefined : libstdcxxProblem(found.basePrefix);
  return {
    executable: found?.executable ?? executable,
    reason: reasonFor(choice),
    environment: found?.prefix === found?.basePrefix ? null : (found?.prefix ?? null),
    version: found?.version ?? null,
    libpython: found?.libpython ?? null,
    libraries: found?.libraries ?? {},
    problems: [fatal, lesser].filter((problem) => problem !== undefined),
    usable: fatal === undefined,
  };
}
