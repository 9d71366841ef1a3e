// Downloads and builds that are kept under .cache/.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { commandLine } from './commands.mjs';
import { root } from './run.mjs';
import { venvPython } from './venv.mjs';

/** The project's Python, or the system's. */
export const python =
  [venvPython].find(existsSync) ?? (process.platform === 'win32' ? 'python' : 'python3');

/**
 * Returns `directory`, which `fill` makes first if it is missing. It appears whole or not at all, so
 * processes may race to make it.
 */
export function cached(directory, fill) {
  if (existsSync(directory)) return directory;
  mkdirSync(dirname(directory), { recursive: true });
  const draft = mkdtempSync(`${directory}-`);
  try {
    fill(draft);
    renameSync(draft, directory);
  } catch (error) {
    if (!existsSync(directory)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return directory;
}

/** The folder of a package from npm that few commands need. It may be for another platform. */
export function npmPackage(name, version) {
  const directory = cached(join(root, '.cache/runtimes', `${name}-${version}`), (draft) => {
    const flags = [
      '--prefix',
      draft,
      '--ignore-scripts',
      '--no-save',
      '--force',
      '--dry-run=false',
      '--loglevel=error',
    ];
    execFileSync(...commandLine('npm', ['install', ...flags, `${name}@${version}`]), {
      cwd: draft,
    });
  });
  return join(directory, 'node_modules', name);
}

/** Returns `directory`, into which pip first installs these packages if it is missing. */
export function pipPackages(directory, requirements, flags = []) {
  return cached(directory, (draft) => {
    const options = ['--quiet', '--disable-pip-version-check', '--no-warn-conflicts', ...flags];
    execFileSync(python, [
      '-m',
      'pip',
      'install',
      ...options,
      `--target=${draft}`,
      ...requirements,
    ]);
  });
}
