/** Finds a Python executable and asks it about itself. */

import { spawnSync } from 'node:child_process';
import { checkedOptions, describe, optionNames, StridedError } from '@strided/layout/internal';

const PYTHON_OPTIONS = /* @__PURE__ */ optionNames<PythonOptions>({ executable: true });

/** Which Python to use. */
export interface PythonOptions {
  /** A path or a command. By default: `$STRIDED_PYTHON`, the active venv, the project's `.venv`, `python3`. */
  executable?: string;
}

/** What an executable says about itself. One that is too old gives only the first three. */
export interface Installation {
  executable: string;
  version: string;
  implementation: string;
  prefix: string;
  basePrefix: string;
  libpython: string | null;
  /** What installed it, which decides the remedies. */
  origin: 'conda' | 'pyenv' | 'debian' | 'fedora' | 'other';
  freeThreaded: boolean;
  utf8Mode: boolean;
  libraries: Record<string, string>;
}

const MARK = 'strided-probe:';
const TIMEOUT_MS = 60_000;

/** It must parse in Python 2, to say that that is too old. Its arguments are modules to look for. */
const PROBE = `
import sys
if sys.path[:1] == ['']:
    del sys.path[0]
import json, os, sysconfig

def origin(base):
    if os.path.isdir(os.path.join(base, 'conda-meta')):
        return 'conda'
    if 'pyenv' in base:
        return 'pyenv'
    if base == '/usr' and os.path.exists('/etc/debian_version'):
        return 'debian'
    if base == '/usr' and os.path.exists('/etc/redhat-release'):
        return 'fedora'
    return 'other'

def libpython(base):
    # conda says that it is static even when it has a shared library, so look instead of asking.
    var = lambda name: str(sysconfig.get_config_var(name) or '')
    stem = 'libpython' + var('LDVERSION')
    names = [var('INSTSONAME'), var('LDLIBRARY'), stem + '.so.1.0', stem + '.so', stem + '.dylib',
             'python%d%d.dll' % sys.version_info[:2]]
    folders = [os.path.join(base, 'lib'), var('LIBDIR'), os.path.join(var('LIBDIR'), var('MULTIARCH')),
               var('PYTHONFRAMEWORKPREFIX'), base]
    for folder in filter(os.path.isabs, folders):
        for name in names:
            if not name.endswith('.a') and os.path.isfile(os.path.join(folder, name)):
                return os.path.join(folder, name)

def libraries(modules):
    import importlib.metadata
    found = {}
    for name in modules:
        try:
            found[name] = importlib.metadata.version(name)
        except importlib.metadata.PackageNotFoundError:
            pass
    return found

facts = {'executable': sys.executable, 'version': '%d.%d.%d' % sys.version_info[:3],
         'implementation': getattr(getattr(sys, 'implementation', None), 'name', 'cpython')}
if sys.version_info >= (3, 9):
    facts.update(prefix=sys.prefix, basePrefix=sys.base_prefix, origin=origin(sys.base_prefix),
                 libpython=libpython(sys.base_prefix), utf8Mode=bool(sys.flags.utf8_mode),
                 freeThreaded=bool(sysconfig.get_config_var('Py_GIL_DISABLED')),
                 libraries=libraries(sys.argv[1:]) if sys.argv[1:] else {})
print('\\n${MARK}' + json.dumps(facts))
`;

/** The executable that the options name, if they name one. */
export function executableOption(options: PythonOptions | undefined): string | undefined {
  const isObject = typeof options === 'object' && options !== null;
  const executable: unknown = isObject
    ? checkedOptions(options, PYTHON_OPTIONS).executable
    : undefined;
  if (options === undefined || (isObject && executable === undefined)) return undefined;
  if (typeof executable === 'string' && /^[^\0]+$/.test(executable)) return executable;
  const message = `expected { executable: 'path/to/python' }, got ${describe(executable ?? options)}`;
  throw new StridedError('ERR_ARGUMENT', message);
}

/** Runs the executable, which also looks for these distributions. A string says why it failed. */
export function probe(executable: string, distributions: string[] = []): Installation | string {
  const { error, stdout, stderr, status, signal } = spawnSync(
    executable,
    ['-c', PROBE, ...distributions],
    { encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'], timeout: TIMEOUT_MS, windowsHide: true },
  );
  if (error !== undefined) {
    return (error as NodeJS.ErrnoException).code === 'ENOENT' ? 'it does not exist' : error.message;
  }
  const answer = stdout.split('\n').find((line) => line.startsWith(MARK));
  if (answer !== undefined) return JSON.parse(answer.slice(MARK.length));
  const complaint = stderr.trim().split('\n').at(-1);
  return `it ended with ${signal ?? `status ${status}`} and ${complaint ? `said: ${complaint}` : 'no answer'}`;
}
