/** Finds the project that a program runs in, and the Python that it means when it names none. */

const files = () => process.getBuiltinModule('node:fs');
const paths = () => process.getBuiltinModule('node:path');

const MANIFESTS = ['package.json', 'pyproject.toml'];

/** A folder that has one of these is no part of a project above it. */
const TOP_MARKS = [
  '.git',
  'package-lock.json',
  'npm-shrinkwrap.json',
  'pnpm-lock.yaml',
  'yarn.lock',
  'bun.lock',
  'bun.lockb',
];

function hasAny(folder: string, names: string[]): boolean {
  return names.some((name) => files().existsSync(paths().join(folder, name)));
}

/**
 * The folder that has the project's Python files, or is to have them. From the working directory up,
 * that is the first package that has a `.venv` or a pyproject.toml; or else the one with the lockfile, as in a
 * monorepo; or else the nearest.
 */
export function projectRoot(): string {
  const start = process.cwd();
  let nearest: string | undefined;
  for (let folder = start; ; folder = paths().dirname(folder)) {
    const isPackage = hasAny(folder, MANIFESTS);
    if (folder === start && hasAny(folder, ['.venv'])) return folder;
    if (isPackage && hasAny(folder, ['.venv', 'pyproject.toml'])) return folder;
    if (isPackage) nearest ??= folder;
    const isTop = hasAny(folder, TOP_MARKS);
    if (isTop && isPackage) return folder;
    if (isTop || folder === paths().dirname(folder)) return nearest ?? start;
  }
}

/** The executable of a virtual environment. */
export function pythonIn(environment: string): string {
  const name = process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python';
  return paths().join(environment, name);
}

/** A Python, and what chose it. */
export interface PythonChoice {
  executable: string;
  chosenBy: 'STRIDED_PYTHON' | 'VIRTUAL_ENV' | 'project' | 'PATH';
}

/** The Python that a program means when it names none. */
export function defaultPython(root = projectRoot()): PythonChoice {
  const { STRIDED_PYTHON, VIRTUAL_ENV } = process.env;
  if (STRIDED_PYTHON) return { executable: STRIDED_PYTHON, chosenBy: 'STRIDED_PYTHON' };
  if (VIRTUAL_ENV) return { executable: pythonIn(VIRTUAL_ENV), chosenBy: 'VIRTUAL_ENV' };
  const executable = pythonIn(paths().join(root, '.venv'));
  if (files().existsSync(executable)) return { executable, chosenBy: 'project' };
  return { executable: process.platform === 'win32' ? 'python' : 'python3', chosenBy: 'PATH' };
}
