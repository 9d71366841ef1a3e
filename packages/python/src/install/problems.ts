/** What can keep an installation of Python from working inside Node.js, and the fix for each. */

import { readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Installation } from './locate.js';

/** Something wrong with a Python installation. */
export interface PythonProblem {
  /** What is wrong. */
  problem: string;
  /** What to do, with the exact command where there is one. */
  fix: string;
  /** Whether Python cannot start at all. */
  fatal: boolean;
}

const CHOOSE = 'name its executable in STRIDED_PYTHON, or in startPython({ executable })';

/** A word for a shell. */
export function quoted(word: string): string {
  if (process.platform === 'win32' && /^[\w:.\\/-]+$/.test(word)) return word;
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function sharedLibraryFix({ origin, version, basePrefix }: Installation): string {
  const series = version.split('.', 2).join('.');
  switch (origin) {
    case 'debian':
      return `run \`sudo apt install libpython${series}\``;
    case 'fedora':
      return `run \`sudo dnf install python${series}-libs\``;
    case 'pyenv':
      return `run \`PYTHON_CONFIGURE_OPTS=--enable-shared pyenv install --force ${version}\``;
    case 'conda': {
      // From 3.14 the library is a package of its own.
      const wanted = Number(version.split('.')[1]) < 14 ? '--force-reinstall python' : 'libpython';
      return `run \`conda install -p ${quoted(basePrefix)} -c conda-forge ${wanted}=${series}\``;
    }
    default:
      return `rebuild it with \`./configure --enable-shared\`, or install another and ${CHOOSE}`;
  }
}

/** Why the answer of `probe(executable)` cannot be embedded, if it cannot. */
export function fatalProblem(
  executable: string,
  found: Installation | string,
): PythonProblem | undefined {
  const fatal = (problem: string, fix = `install CPython 3.9 or later and ${CHOOSE}`) => ({
    problem,
    fix,
    fatal: true,
  });
  if (typeof found === 'string') return fatal(`cannot run Python as '${executable}': ${found}`);
  const which = `Python ${found.version} at ${found.executable}`;
  if (found.implementation !== 'cpython') return fatal(`${which} is ${found.implementation}`);
  if (found.prefix === undefined) return fatal(`${which} is too old`);
  if (found.freeThreaded) {
    const fix = `install the build that has a GIL and ${CHOOSE}`;
    return fatal(`${which} is free-threaded, and so lacks the stable ABI`, fix);
  }
  if (found.libpython !== null) return undefined;
  return fatal(`${which} has no shared libpython to load`, sharedLibraryFix(found));
}

/** The last number in `libstdc++.so.6.0.33`. */
function revisionOf(path: string): number {
  return Number(/libstdc\+\+\.so\.6\.0\.(\d+)$/.exec(path)?.[1]);
}

/** A process has one libstdc++, and Node.js loads the system's before Python can load its own. */
export function libstdcxxProblem(basePrefix: string): PythonProblem | undefined {
  let wanted: string;
  let loaded: string | undefined;
  const link = join(basePrefix, 'lib', 'libstdc++.so.6');
  try {
    wanted = realpathSync(link);
    loaded = /\/.*libstdc\+\+\.so[.\d]*$/m.exec(readFileSync('/proc/self/maps', 'utf8'))?.[0];
  } catch {
    // This Python brings none, or this is not Linux.
    return undefined;
  }
  if (loaded === undefined || !(revisionOf(wanted) > revisionOf(loaded))) return undefined;
  return {
    problem: `Node.js has loaded ${loaded}, but packages such as PyTorch and SciPy may need the newer ${wanted}`,
    fix: `run \`export LD_LIBRARY_PATH=${quoted(dirname(link))}\` before starting Node.js`,
    fatal: false,
  };
}
