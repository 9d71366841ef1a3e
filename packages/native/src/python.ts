/** The Python that a program means when it names none. */
export function defaultPython(): string {
  const { join, resolve } = process.getBuiltinModule('node:path');
  const isWindows = process.platform === 'win32';
  const inEnvironment = (root: string): string =>
    join(root, isWindows ? 'Scripts/python.exe' : 'bin/python');
  const { STRIDED_PYTHON, VIRTUAL_ENV } = process.env;
  if (STRIDED_PYTHON) return STRIDED_PYTHON;
  if (VIRTUAL_ENV) return inEnvironment(VIRTUAL_ENV);
  const local = inEnvironment(resolve('.venv'));
  if (process.getBuiltinModule('node:fs').existsSync(local)) return local;
  return isWindows ? 'python' : 'python3';
}
