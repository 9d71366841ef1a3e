/** Which Python runs, why that one, and how to give it a package. */

import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { defaultPython, type PythonChoice, projectRoot } from '@strided/native';
import { quoted } from './problems.js';

/** A Python, what chose it, and the project in which that happened. */
export interface Choice {
  executable: string;
  chosenBy: PythonChoice['chosenBy'] | 'option' | 'thread';
  root: string;
}

/** The Python that was named, or else the default one. */
export function choose(named: string | undefined): Choice {
  const root = projectRoot();
  return named === undefined
    ? { ...defaultPython(root), root }
    : { executable: named, chosenBy: 'option', root };
}

/** Completes "This Python is used since". */
export function reasonFor({ chosenBy, root }: Choice): string {
  return {
    option: 'the option `executable` names it',
    thread: 'another thread has started it',
    STRIDED_PYTHON: 'STRIDED_PYTHON names it',
    VIRTUAL_ENV: 'VIRTUAL_ENV says that its environment is active',
    project: `it is in the .venv of the project at ${root}`,
    PATH: `it is first on the PATH, and the project at ${root} has no working .venv`,
  }[chosenBy];
}

/** The well-known packages that are not installed under the name that imports them. */
const PACKAGES = new Map(
  Object.entries({
    PIL: 'pillow',
    bs4: 'beautifulsoup4',
    cupy: 'cupy-cuda12x',
    cv2: 'opencv-python',
    dateutil: 'python-dateutil',
    dotenv: 'python-dotenv',
    faiss: 'faiss-cpu',
    skimage: 'scikit-image',
    sklearn: 'scikit-learn',
    tvm_ffi: 'apache-tvm-ffi',
    yaml: 'pyyaml',
  }),
);

/** Where `strided` is not installed, npx would fetch whatever a registry has of that name. */
function hasCommand(folder: string): boolean {
  if (existsSync(join(folder, 'node_modules/strided'))) return true;
  return dirname(folder) !== folder && hasCommand(dirname(folder));
}

/** uv's environments have no pip. */
function isMadeByUv(executable: string): boolean {
  const settings = join(executable, '../../pyvenv.cfg');
  return existsSync(settings) && /^uv = /m.test(readFileSync(settings, 'utf8'));
}

/** The command that lets this Python import a module. */
function installCommand({ executable, chosenBy, root }: Choice, module: string): string {
  const name = PACKAGES.get(module) ?? module;
  if ((chosenBy === 'project' || chosenBy === 'PATH') && hasCommand(root)) {
    const manifest = join(root, 'pyproject.toml');
    // A colleague has added it, or this is a new clone.
    const requirement = new RegExp(`["']${name.replaceAll('_', '[-_]')}(?![\\w.-])`, 'i');
    const isListed = existsSync(manifest) && requirement.test(readFileSync(manifest, 'utf8'));
    return isListed ? 'npx strided python sync' : `npx strided python add ${quoted(name)}`;
  }
  return isMadeByUv(executable)
    ? `uv pip install --python ${quoted(executable)} ${quoted(name)}`
    : `${quoted(executable)} -m pip install ${quoted(name)}`;
}

let running: Choice | undefined;

/** Remembers the Python that runs. If another thread started it, what chose it is not known here. */
export function noteRunning(choice: Choice, executable: string, isStartedHere: boolean): void {
  const isKnown = isStartedHere || choice.executable === executable;
  running = { ...choice, executable, chosenBy: isKnown ? choice.chosenBy : 'thread' };
}

/** What follows a `ModuleNotFoundError`. `module` is empty if no package would bring it. */
export function missingModuleRemedy(module: string): string {
  if (running === undefined) return '';
  const which = `\nThe Python is ${running.executable}, since ${reasonFor(running)}.`;
  if (module === '') return which;
  return `${which}\nTo install the package, run \`${installCommand(running, module)}\`.`;
}
