import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { inspectPython, startPython } from '@strided/python';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { pythonIn } from '../../../scripts/lib/venv.mjs';
import { outputOf } from '../../../test/support/child.js';
import { expectError } from '../../../test/support/errors.js';
import { isWindows } from '../../../test/support/platform.mjs';
import { smoke } from './installation.js';
import { python, root, venvPython } from './setup.mjs';

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'strided é ')));
const venv = join(folder, '.venv');
const apart = realpathSync(mkdtempSync(join(tmpdir(), 'strided-')));
const ownVenv = join(root, '.venv');
beforeAll(() => outputOf(venvPython, ['-m', 'venv', '--without-pip', venv]));
afterAll(() => {
  for (const each of [folder, apart]) rmSync(each, { recursive: true });
});

describe('the default', () => {
  test.each([
    ['STRIDED_PYTHON', { STRIDED_PYTHON: venvPython, VIRTUAL_ENV: venv }, folder, ownVenv],
    ['then the active venv', { VIRTUAL_ENV: venv }, root, venv],
    ['then ./.venv', { PATH: dirname(venvPython) }, folder, venv],
    ['then the one on the PATH', { PATH: dirname(pythonIn(venv)) }, join(venv, 'lib'), venv],
  ])('is %s', async (_name, env, cwd, prefix) => {
    expect((await smoke(env, { cwd })).prefix).toBe(prefix);
  });

  /** A new folder in one that has the .venv and these other files, and the answer for it. */
  async function from(path: string, files: string[], source?: string) {
    const project = mkdtempSync(join(apart, 'project'));
    cpSync(venv, join(project, '.venv'), { recursive: true, verbatimSymlinks: true });
    mkdirSync(join(project, path), { recursive: true });
    for (const name of files) writeFileSync(join(project, name), '{}');
    const env = { PATH: dirname(venvPython) };
    return { project, ...(await smoke(env, { cwd: join(project, path), source })) };
  }

  test.each([
    ['a folder of it', ['package.json']],
    ['a folder of a Python project', ['pyproject.toml']],
    ['a package of a monorepo', ['package.json', 'package-lock.json', 'a/package.json']],
  ])("is the project's .venv from %s, and its modules import", async (_, files) => {
    const { project, prefix, report } = await from('a/b', [...files, 'mine.py'], 'import mine');
    expect(prefix).toBe(join(project, '.venv'));
    expect(report).toMatchObject({
      environment: prefix,
      reason: `it is in the .venv of the project at ${project}`,
    });
  });

  test.each([
    ['is in no project', ['a/package.json']],
    ["is above the project's lockfile", ['package.json', 'a/package.json', 'a/yarn.lock']],
    ['is above the repository', ['package.json', 'a/.git']],
  ])('is not a .venv that %s', async (_, files) => {
    const { prefix, report } = await from('a/b', files);
    expect([prefix, report.reason]).toEqual([ownVenv, expect.stringMatching('first on the PATH')]);
  });
});

test('with no locale, text is UTF-8 as it is for the executable', async () => {
  const env = { VIRTUAL_ENV: venv, LANG: '', LC_ALL: '', LC_CTYPE: '' };
  expect(await smoke(env)).toMatchObject({ prefix: venv, encoding: 'utf-8' });
});

test('modules in the working directory import, but hide nothing', async () => {
  writeFileSync(join(folder, 'mine.py'), '');
  for (const name of ['json', 'csv']) writeFileSync(join(folder, `${name}.py`), 'raise OSError');
  expect((await smoke({}, { cwd: folder, source: 'import mine, csv' })).prefix).toBe(venv);
});

const pyenv = join(process.env.PYENV_ROOT ?? join(homedir(), '.pyenv'), 'versions');
const installed = (existsSync(pyenv) ? readdirSync(pyenv) : [])
  .map((name) => join(pyenv, name, 'bin/python'))
  .concat('/usr/bin/python3', venvPython)
  .filter(existsSync);

test.concurrent.each(installed)('%s works, or is refused as inspectPython says', async (path) => {
  const { report, version, code, message } = await smoke({ STRIDED_PYTHON: path });
  const [fatal] = report.problems.filter((problem) => problem.fatal);
  const refused = [undefined, 'ERR_UNAVAILABLE', `${fatal?.problem}; ${fatal?.fix}`];
  const worked = [report.version, undefined, undefined];
  expect([version, code, message]).toEqual(report.usable ? worked : refused);
});

test('no Python at all is ERR_UNAVAILABLE', async () => {
  const { report, code, message } = await smoke({ PATH: folder }, { cwd: join(venv, 'lib') });
  expect(code).toBe('ERR_UNAVAILABLE');
  expect(message).toMatch(
    `'${isWindows ? 'python' : 'python3'}': it does not exist; install CPython 3.9`,
  );
  expect(report).toMatchObject({ usable: false, version: null, libpython: null });
});

describe('a Python that cannot be embedded', () => {
  const STATIC = `
import os, sys, sysconfig
sysconfig.get_config_var = {"LDVERSION": "0", "LDLIBRARY": "libpython0.a"}.get
sys.version_info = 3, 12, 1
os.path.exists = lambda path: path == "/etc/debian_version"
`;
  const conda = join(folder, 'conda');
  const at = (prefix) => `${STATIC}sys.base_prefix = ${JSON.stringify(prefix)}`;

  test.each([
    [at('/usr'), '`sudo apt install libpython3.12`'],
    [at('/a/.pyenv/b'), '`PYTHON_CONFIGURE_OPTS=--enable-shared pyenv install --force 3.12.1`'],
    [at(conda), `\`conda install -p '${conda}' -c conda-forge --force-reinstall python=3.12\``],
    [at('/opt/own'), '`./configure --enable-shared`'],
    ['import sysconfig; sysconfig.get_config_vars()["Py_GIL_DISABLED"] = 1', 'free-threaded'],
    ['import sys; sys.version_info = 3, 8, 0', '3.8.0 at'],
    ['import os; os.write(2, b"broken install"); os._exit(7)', 'status 7 and said: broken install'],
  ])('gets its own remedy (%#)', async (disguise, remedy) => {
    mkdirSync(join(conda, 'conda-meta'), { recursive: true });
    const site = mkdtempSync(join(folder, 'site'));
    writeFileSync(join(site, 'sitecustomize.py'), disguise);
    const { code, message } = await smoke({ VIRTUAL_ENV: venv, PYTHONPATH: site });
    expect([code, message]).toEqual(['ERR_UNAVAILABLE', expect.stringContaining(remedy)]);
  });
});

test('a failed start can be retried, and then there is one interpreter', () => {
  expectError(() => startPython({ executable: join(folder, 'none') }), 'ERR_UNAVAILABLE', /none/);
  expectError(() => startPython({ executable: 3 }), 'ERR_ARGUMENT');
  expectError(() => startPython('python3'), 'ERR_ARGUMENT');
  const py = python();
  expect(startPython()).toBe(py);
  expect(
    startPython({ executable: isWindows ? venvPython.replace('.exe', '') : `${venvPython}3` }),
  ).toBe(py);
  const other = { executable: pythonIn(venv) };
  expectError(() => startPython(other), 'ERR_ARGUMENT', /already runs/);
});

test('inspectPython reports what Python itself says', () => {
  const py = python();
  const report = inspectPython({ executable: venvPython });
  expect(report).toMatchObject({ executable: py.executable, version: py.version, usable: true });
  expect(report.libraries.numpy).toBe(py.import('numpy').__version__);
  expect(existsSync(report.libpython)).toBe(true);
  expect(inspectPython({ executable: pythonIn(venv) }).libraries).toEqual({});
});
