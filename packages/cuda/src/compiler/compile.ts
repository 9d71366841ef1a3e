/** Gets a program's compiled code from the cache, or from NVRTC. */

import { describe, type Steps, StridedError, step } from '@strided/layout/internal';
import { driver } from '../driver.js';
import { keyOf, type Output, readEntry, writeEntry } from './cache.js';
import { chooseCompiler } from './choose.js';
import { filesOf, type Source } from './files.js';
import { missingHeaderFix } from './toolkit-headers.js';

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
  const { compiler, arch } = yield* chooseCompiler(givenArch);
  const input = {
    ...filesOf(source),
    options: [
      `--gpu-architecture=${arch}`,
      ...(source.checkBounds ? ['-DSTRIDED_CHECK_BOUNDS'] : []),
      ...source.options,
      ...compiler.headers.map((folder) => `--include-path=${folder}`),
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
    const log = `${output.trimEnd()}${missingHeaderFix(output, compiler.version)}`;
    throw new StridedError('ERR_COMPILE', `the program does not compile for ${arch}:\n${log}`);
  }
  if (output.ptx === '') {
    throw new StridedError(
      'ERR_ARGUMENT',
      `the options ${describe(source.options)} give no code that can be launched; leave out any ` +
        'that asks for the input of a linker or of OptiX, such as -dlto or -optix-ir',
    );
  }
  if (key !== undefined) writeEntry(key, output);
  return output;
}
