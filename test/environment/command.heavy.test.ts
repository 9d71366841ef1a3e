// `strided python`, with the real uv and an index of our own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { condaEnvironment } from '../../scripts/lib/conda.mjs';
import { pythonIn, venvPython } from '../../scripts/lib/venv.mjs';
import { pinnedUv } from '../../src/environment/fetch-uv.js';
import { directoryWith } from '../package/projects.js';
import { outputOf, root, runProgram } from '../support/child.js';
import { startIndex } from './index.js';

const CLI = join(root, 'lib/cli.js');
const basePython = realpathSync(venvPython);

let index: Awaited<ReturnType<typeof startIndex>>;
let uv: string;
beforeAll(async () => {
  [index, uv] = [await startIndex(), await pinnedUv()];
});
afterAll(() => index?.close());

/** A folder for the PATH, with links to these programs. */
function binWith(programs: Record<string, string>) {
  const bin = directoryWith();
  for (const [name, path] of Object.entries(programs)) symlinkSync(path, join(bin, name));
  return bin;
}

/** The address of a server that has stopped. */
async function deadIndex() {
  const { url, close } = await startIndex();
  close();
  return url;
}

function projectWith(files = {}, variables = {}) {
  const cwd = directoryWith({ 'package.json': '{}', 'src/main.js': '', ...files });
  const env = {
    PATH: binWith({ uv, python3: basePython }),
    STRIDED_PYTHON: '',
    STRIDED_CACHE_DIR: directoryWith(),
    VIRTUAL_ENV: '',
    UV_CACHE_DIR: directoryWith(),
    UV_DEFAULT_INDEX: index.url,
    UV_HTTP_RETRIES: '0',
    UV_PYTHON_DOWNLOADS: 'never',
    UV_PYTHON_INSTALL_DIR: directoryWith(),
    ...variables,
  };
  const executable = pythonIn(join(cwd, '.venv'));
  const attempt = (args, more = {}) =>
    runProgram(process.execPath, [CLI, 'python', ...args], {
      cwd: join(cwd, 'src'),
      env: { ...env, ...more },
    });
  return {
    cwd,
    env,
    executable,
    attempt,
    async python(...args) {
      const result = await attempt(args);
      expect(result.code, result.stderr).toBe(0);
      return result;
    },
    text: (name) => readFileSync(join(cwd, name), 'utf8'),
    async installed() {
      const source =
        'import importlib.metadata as m\nfor d in m.distributions(): print(d.name, d.version)';
      return (await outputOf(executable, ['-c', source])).trim().split('\n').sort();
    },
    /** Every path, and the text of the files at the top. */
    state: () =>
      readdirSync(cwd, { recursive: true })
        .filter((name) => !name.includes('__pycache__'))
        .sort()
        .map((name) =>
          /^[^/]+\.\w+$/.test(name) ? [name, readFileSync(join(cwd, name), 'utf8')] : name,
        ),
  };
}

test("add writes the standard files in the project's root, which uv and startPython then use", async () => {
  const { cwd, env, python, installed, text, executable } = projectWith();
  await python('add', 'pear', 'plum');
  expect(readdirSync(cwd).sort()).toEqual([
    '.venv',
    'package.json',
    'pyproject.toml',
    'src',
    'uv.lock',
  ]);
  expect(text('pyproject.toml')).toMatch(/"pear>=1\.0",\s+"plum>=1\.0"/);
  expect(await installed()).toEqual(['apple 1.0', 'pear 1.0', 'plum 1.0']);
  await outputOf(uv, ['sync', '--locked', '--check'], { cwd, env });
  const report = await outputOf(process.execPath, [CLI, 'doctor', '--json'], {
    cwd: join(cwd, 'src'),
    env,
  });
  expect(JSON.parse(report).python).toMatchObject({ executable, starts: true });
  await python('remove', 'pear');
  expect(await installed()).toEqual(['plum 1.0']);
});

test('sync installs the locked versions in a clone, though there are newer ones', async () => {
  const first = projectWith();
  await first.python('add', 'apple', 'pear');
  await first.python('remove', 'pear');
  const files = Object.fromEntries(
    ['pyproject.toml', 'uv.lock'].map((name) => [name, first.text(name)]),
  );
  const clone = projectWith(files);
  await clone.python('sync');
  expect(await clone.installed()).toEqual(['apple 1.0']);
  expect(clone.text('uv.lock')).toBe(files['uv.lock']);
});

test.each(['apple', 'My app (é)', '写真'])(
  'a project may be in a folder called %j',
  async (name) => {
    const { cwd, env } = projectWith({ [`${name}/package.json`]: '{}', [`${name}/yarn.lock`]: '' });
    await outputOf(process.execPath, [CLI, 'python', 'add', 'apple'], {
      cwd: join(cwd, name),
      env,
    });
    await outputOf(pythonIn(join(cwd, name, '.venv')), ['-c', 'import apple']);
  },
);

describe.each([
  ['a new project', []],
  ['a project that has packages', ['pear']],
])('%s is left as it was', (_, first) => {
  async function prepared() {
    const project = projectWith();
    if (first.length > 0) await project.python('add', ...first);
    return { ...project, before: project.state() };
  }

  test.each([
    ['a name that does not exist', ['plum', 'nothing'], /nothing was not found/],
    ['a conflict', ['pear', 'apple>=2'], /pear.* apple<2/s],
    ['no network', ['plum'], /Connection refused/],
    ['a Python that is not there', ['plum', '--python', '3.99'], /no Python that fits 3\.99/],
  ])('by %s', async (name, args, reason) => {
    const { attempt, state, before } = await prepared();
    const more = name === 'no network' ? { UV_DEFAULT_INDEX: await deadIndex() } : {};
    const { code, stderr } = await attempt(['add', ...args], more);
    expect([code, stderr.replace(/\s+/g, ' ')]).toEqual([1, expect.stringMatching(reason)]);
    expect(stderr).toContain('The project is as it was.');
    expect(state()).toEqual(before);
  });

  test('by Ctrl-C', async () => {
    const { cwd, env, state, before } = await prepared();
    const child = spawn(process.execPath, [CLI, 'python', 'add', 'stalls'], {
      cwd,
      env: { ...process.env, ...env },
      stdio: 'ignore',
    });
    await once(index.stalls, 'request');
    child.kill('SIGINT');
    expect(await once(child, 'exit')).toEqual([1, null]);
    expect(state()).toEqual(before);
  });
});

describe('an environment that Strided did not make', () => {
  async function withOwnVenv(files = {}) {
    const project = projectWith(files);
    await outputOf(basePython, ['-m', 'venv', '--without-pip', join(project.cwd, '.venv')]);
    await outputOf(uv, ['pip', 'install', '--no-config', 'plum'], project);
    return project;
  }

  test('gains packages, and loses none', async () => {
    const { python, installed, text } = await withOwnVenv();
    const settings = text('.venv/pyvenv.cfg');
    await python('add', 'apple');
    await python('sync');
    await python('remove', 'apple');
    expect(await installed()).toEqual(['apple 2.0', 'plum 1.0']);
    expect(text('.venv/pyvenv.cfg')).toBe(settings);
  });

  test.each([
    ['is broken', {}, ({ executable }) => rmSync(executable), /cannot run Python/],
    [
      'was made by an earlier patch of its Python, for which uv would replace it',
      {},
      ({ cwd, text }) => {
        const settings = text('.venv/pyvenv.cfg').replace(/^(version = \d+\.\d+\.).*/m, '$199');
        writeFileSync(join(cwd, '.venv/pyvenv.cfg'), settings);
      },
      /made with Python 3\.\d+\.99/,
    ],
    [
      "does not suit uv's settings",
      { 'uv.toml': 'python-preference = "only-managed"' },
      () => {},
      /would have it replaced/,
    ],
    ['has another version', { '.python-version': '3.9\n' }, () => {}, /asks for 3\.9/],
  ])('is refused, and left alone, if it %s', async (_, files, spoil, reason) => {
    const project = await withOwnVenv(files);
    spoil(project);
    const before = project.state();
    const { code, stderr } = await project.attempt(['add', 'apple']);
    expect([code, stderr]).toEqual([1, expect.stringMatching(reason)]);
    expect(project.state()).toEqual(before);
  });

  test('is not touched for being active', async () => {
    const other = await withOwnVenv();
    const { python, installed } = projectWith({}, { VIRTUAL_ENV: join(other.cwd, '.venv') });
    expect((await python('add', 'apple')).stdout).toMatch(/will use .* until VIRTUAL_ENV is unset/);
    expect([await installed(), await other.installed()]).toEqual([['apple 2.0'], ['plum 1.0']]);
  });
});

test('an environment of its own is made anew if it is broken, and put back if that fails', async () => {
  const { attempt, python, installed, executable, state } = projectWith();
  await python('add', 'plum');
  rmSync(executable);
  const before = state();
  expect((await attempt(['add', 'nothing'])).code).toBe(1);
  expect(state()).toEqual(before);
  await python('sync');
  expect(await installed()).toEqual(['plum 1.0']);
  expect(state().filter((name) => String(name).includes('.old'))).toEqual([]);
});

describe('a Python with no shared library', () => {
  /** conda's Python 3.9, in a copy that lacks it. */
  function staticPython() {
    const [prefix, copy] = [realpathSync(condaEnvironment('python=3.9')), directoryWith()];
    cpSync(join(prefix, 'bin/python3.9'), join(copy, 'bin/python3'));
    mkdirSync(join(copy, 'lib/python3.9'), { recursive: true });
    for (const name of readdirSync(join(prefix, 'lib/python3.9'))) {
      const [from, to] = [prefix, copy].map((folder) => join(folder, 'lib/python3.9', name));
      if (!name.startsWith('_sysconfigdata')) symlinkSync(from, to);
      else writeFileSync(to, readFileSync(from, 'utf8').replaceAll(prefix, copy));
    }
    return join(copy, 'bin');
  }

  test('is passed over for one that Strided can load', async () => {
    const PATH = `${staticPython()}:${binWith({ uv, python3: basePython })}`;
    const { python, executable } = projectWith({}, { PATH });
    await python('add', 'plum');
    expect(realpathSync(executable)).toBe(basePython);
  });

  test('is named with its fix, if there is no other', async () => {
    const { attempt } = projectWith({}, { PATH: `${staticPython()}:${binWith({ uv })}` });
    expect((await attempt(['add', 'plum'])).stderr).toMatch(
      /3\.9\.\d+ at .* has no shared libpython/,
    );
  });
});

describe('with no uv on the PATH', () => {
  const withoutUv = (variables) =>
    projectWith({}, { PATH: binWith({ python3: basePython }), ...variables });

  test('the one that was fetched earlier is used', async () => {
    const { python } = withoutUv({ STRIDED_CACHE_DIR: dirname(dirname(dirname(uv))) });
    expect((await python('add', 'plum')).stderr).not.toContain('Fetching uv');
  });

  test('a wheel with the wrong hash is neither run nor kept, and a password is sent but not shown', async () => {
    const { env, attempt, state } = withoutUv({
      UV_DEFAULT_INDEX: index.url.replace('//', '//me:secret@'),
    });
    const before = state();
    index.files.set('uv-0.0.1-py3-none-any.whl', new Uint8Array());
    const [, name] = /does not list (\S+\.whl)/.exec((await attempt(['add', 'plum'])).stderr);
    index.files.set(name, index.files.get('plum-1.0-py3-none-any.whl'));
    const { code, stderr } = await attempt(['add', 'plum']);
    expect([code, stderr]).toEqual([1, expect.stringContaining('wrong SHA-256')]);
    expect(stderr).not.toContain('secret');
    expect(index.logins).toContain(`Basic ${btoa('me:secret')}`);
    expect([readdirSync(env.STRIDED_CACHE_DIR), state()]).toEqual([[], before]);
  });

  test('no network is named', async () => {
    const { attempt, cwd } = withoutUv({ UV_DEFAULT_INDEX: await deadIndex() });
    expect((await attempt(['add', 'plum'])).stderr).toMatch(
      /cannot be reached .*; check the network/,
    );
    expect(existsSync(join(cwd, '.venv'))).toBe(false);
  });
});

test.each([
  [[], 2, 'give python add, remove or sync'],
  [['add'], 2, 'give python add a package'],
  [['add', 'plum', '--directory=..'], 2, 'for --directory, run uv itself'],
  [['sync'], 1, 'has no pyproject.toml'],
])('%j is refused', async (args, code, reason) => {
  expect(await projectWith().attempt(args)).toMatchObject({
    code,
    stderr: expect.stringContaining(reason),
  });
});
