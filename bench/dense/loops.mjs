/** The loops of loops.c as an entrant, built with the system's compiler and called through ctypes. */

import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratchDirectory } from '../../scripts/lib/scratch.mjs';

const NAMES = [
  'library_memmove',
  'rep_movsb',
  'streaming',
  'prefetched',
  'four_streaming',
  'four_prefetched',
];

/** The library's `path`, or why there is none. */
function compile() {
  if (process.arch !== 'x64' || process.platform === 'win32') {
    return { unable: 'needs x86-64 and Linux or macOS' };
  }
  const compiler = process.env.CC ?? 'cc';
  const path = join(scratchDirectory(), 'loops.so');
  const source = fileURLToPath(new URL('loops.c', import.meta.url));
  // Without -fno-builtin, a compiler may turn a loop back into a call of memcpy.
  const flags = ['-O3', '-march=native', '-fno-builtin', '-shared', '-fPIC', '-o', path, source];
  const { error, status } = spawnSync(compiler, flags, { stdio: ['ignore', 'ignore', 'inherit'] });
  if (error) return { unable: `needs the C compiler ${compiler}` };
  return status === 0 ? { path } : { unable: `did not compile with ${compiler}` };
}

let library;

/** In a `scope` that has `dst`, `dst_address`, `src_address` and `size`. */
export function denseLoops(scope, isRight) {
  library ??= compile();
  if (library.unable) return library.unable;
  scope.run(`import ctypes
loops = ctypes.CDLL(${JSON.stringify(library.path)})
arguments = ctypes.c_void_p(dst_address), ctypes.c_void_p(src_address), ctypes.c_size_t(size)`);
  return NAMES.map((name) => scope.idiom(`out = dst; loops.${name}(*arguments)`, isRight));
}
