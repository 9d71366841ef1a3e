import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fail, isAtLeast, outputOf, root, step, succeeds } from './run.mjs';
import { unlessDone } from './stamp.mjs';

const venv = join(root, '.venv');

/** The executable of a virtual environment. */
export function pythonIn(folder) {
  return join(folder, process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python');
}

/** The Python of the checkout's own environment. */
export const venvPython = pythonIn(venv);

/** The oldest Python 3 for which each `python/requirements-*.txt` has wheels. */
const OLDEST_MINOR = { start: 9, lint: 11, test: 11, heavy: 11 };

function isRecent(python, minor) {
  return isAtLeast(outputOf(python, ['--version']), 3, minor);
}

function create(minor) {
  // The installer for Windows puts only `py` on the PATH, unless it is told otherwise.
  const names = ['python3', 'python', 'py', 'python3.14', 'python3.13', 'python3.12', 'python3.11'];
  const python = names.find((name) => isRecent(name, minor));
  if (python === undefined) return `Install Python 3.${minor} or later`;
  step(`Creating .venv with ${python}`);
  if (succeeds(python, ['-m', 'venv', '--clear', venv])) return null;
  rmSync(venv, { recursive: true, force: true });
  return "Install Python's venv module (python3-venv on Debian)";
}

/** Nearly half of the source, and hardly ever imported. */
const UNUSED = String.raw`site-packages.*[/\\](tests|transformers[/\\]models)[/\\]`;

/** pip would compile every file, on one core. What fails or is left out here is compiled on import. */
function compile() {
  const packages = join(venv, process.platform === 'win32' ? 'Lib' : 'lib');
  succeeds(venvPython, ['-m', 'compileall', '-qq', '-j0', '-x', UNUSED, packages]);
}

/** Gives `.venv` one set of pinned packages. Returns `null`, or what the user must do. */
export function prepareVenv(set) {
  const problem = isRecent(venvPython, OLDEST_MINOR[set]) ? null : create(OLDEST_MINOR[set]);
  if (problem !== null) return problem;
  const file = `python/requirements-${set}.txt`;
  const pins = readdirSync(join(root, 'python')).map((name) => `python/${name}`);
  const installed = unlessDone(`.venv/.strided-${set}`, pins, () => {
    step(`Installing ${file} into .venv`);
    const options = ['--disable-pip-version-check', '--no-compile'];
    if (!succeeds(venvPython, ['-m', 'pip', 'install', ...options, '-r', file])) return false;
    compile();
    return true;
  });
  return installed ? null : `Fix what pip reports above about ${file}`;
}

/** Like {@link prepareVenv}, for commands that need Python. Returns the variables that select it. */
export function requireVenv(set) {
  const problem = prepareVenv(set);
  if (problem !== null) fail(`${problem}, which this command needs.`);
  return { STRIDED_PYTHON: venvPython };
}
