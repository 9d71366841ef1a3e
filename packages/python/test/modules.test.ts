import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, describe, expect, test } from 'vitest';
import { pythonIn } from '../../../scripts/lib/venv.mjs';
import { outputOf, runProgram } from '../../../test/support/child.js';
import { posixTest } from '../../../test/support/declared.js';
import { expectError } from '../../../test/support/errors.js';
import { python, root, venvPython } from './setup.mjs';

const py = python();
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'strided-')));
afterAll(() => rmSync(scratch, { recursive: true }));

/** Writes the files in a new folder, and gives the function that makes a URL in it. */
function folderWith(files: Record<string, string>, prefix = 'é #%20 ') {
  const folder = mkdtempSync(join(scratch, prefix));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return Object.assign((name: string) => pathToFileURL(join(folder, name)), { folder });
}

const isSame = (a, b) => py.eval('a is b', { a, b });

describe("a file's URL", () => {
  test('imports it once, as the module that its name gives, with its neighbours', async () => {
    const at = folderWith({
      'greeter.py': 'import dataclasses, greeting\n@dataclasses.dataclass\nclass Card:\n text: str',
      'greeting.py': 'TEXT = "hello"',
    });
    const module = py.import(at('greeter.py'));
    expect([module.__name__, module.greeting.TEXT]).toEqual(['greeter', 'hello']);
    expect(isSame(module, py.import('greeter'))).toBe(true);
    expect(isSame(module, await py.importAsync(at('greeter.py')))).toBe(true);
    const pickle = py.import('pickle');
    expect(pickle.loads(pickle.dumps(module.Card('a'))).text).toBe('a');
  });

  test.each(['twin.py', 'json.py', 'wave.py', 'my model.v2.py', '__main__.py'])(
    'gives each %s its own module, and hides no other',
    (name) => {
      const urls = [1, 2].map((n) => folderWith({ [name]: `N = ${n}` })(name));
      expect(urls.map((url) => py.import(url).N)).toEqual([1, 2]);
      expect(isSame(py.import(urls[1]), py.import(urls[1]))).toBe(true);
      expect([py.import('json').N, py.import('wave').N]).toEqual([undefined, undefined]);
    },
  );

  test('keeps a file in its package, whose folder can be imported too', () => {
    for (const n of [1, 2]) {
      const at = folderWith({
        'shelf/__init__.py': `N = ${n}`,
        'shelf/book.py': 'from . import N',
      });
      expect([py.import(at('shelf/book.py')).N, py.import(at('shelf')).N]).toEqual([n, n]);
    }
  });

  test("is refused if it would get another folder's neighbour", () => {
    const [first, second] = [1, 2].map((n) =>
      folderWith({ [`job${n}.py`]: 'from tools import N', 'tools.py': `N = ${n}` }),
    );
    expect(py.import(first('job1.py')).N).toBe(1);
    expectError(() => py.import(second('job2.py')), 'ERR_PYTHON', /imports tools, .*; rename one/);
  });

  test('can be tried again after it has failed', () => {
    const at = folderWith({ 'mended.py': 'N = 1\nraise ValueError("no")' });
    expectError(() => py.import(at('mended.py')), 'ERR_PYTHON', /mended\.py", line 2/);
    writeFileSync(at('mended.py'), 'N = 2');
    expect(py.import(at('mended.py')).N).toBe(2);
  });

  test('must be that of a Python file, and a path must be a URL', async () => {
    const at = folderWith({ 'notes.txt': '' });
    expectError(() => py.import(at('gone.py')), 'ERR_PYTHON', /FileNotFoundError.*gone\.py/);
    expectError(() => py.import(at('notes.txt')), 'ERR_PYTHON', /is no \.py file/);
    for (const wrong of ['./model.py', new URL('http://localhost/model.py'), 3]) {
      expectError(() => py.import(wrong), 'ERR_ARGUMENT', /new URL\('\.\/model\.py'/);
      await expect(py.importAsync(wrong)).rejects.toMatchObject({ code: 'ERR_ARGUMENT' });
    }
  });
});

describe.concurrent('a missing module', () => {
  /** What an uncaught import prints, in a project that has a .venv with no packages. */
  async function failureOf(name: string, files = {}, variables = () => ({})) {
    const entry = pathToFileURL(join(root, 'lib/index.js'));
    const main = `import { startPython } from '${entry}';\nstartPython().import('${name}');`;
    const { folder } = folderWith({ 'package.json': '{}', 'src/main.mjs': main, ...files }, 'app');
    const venv = join(folder, '.venv');
    await outputOf(venvPython, ['-m', 'venv', '--without-pip', venv]);
    const env = { STRIDED_PYTHON: '', VIRTUAL_ENV: '', ...variables(venv) };
    const { stderr } = await runProgram(process.execPath, ['main.mjs'], {
      cwd: join(folder, 'src'),
      env,
    });
    return { folder, executable: pythonIn(venv), stderr };
  }
  const INSTALLED = { 'node_modules/strided/package.json': '{}' };

  test("names the interpreter and the command, above a trace of only the user's code", async () => {
    const { folder, executable, stderr } = await failureOf('PIL.Image', INSTALLED);
    expect(stderr).toContain(
      `ModuleNotFoundError: No module named 'PIL'
The Python is ${executable}, since it is in the .venv of the project at ${folder}.
To install the package, run \`npx strided python add pillow\`.
    at file:`,
    );
    expect(stderr).not.toMatch(/importlib|Bridge/);
  });

  test('shows the line of Python that imports it', async () => {
    const { stderr } = await failureOf('model', { ...INSTALLED, 'model.py': '\nimport torch' });
    expect(stderr).toMatch(
      /add torch`\.\n\nTraceback.*\n.*model\.py", line 2.*\n +import torch\nModule/,
    );
  });

  test('that the project lists is installed by sync', async () => {
    const files = { ...INSTALLED, 'pyproject.toml': 'dependencies = ["numpy>=2"]' };
    expect((await failureOf('numpy', files)).stderr).toContain('`npx strided python sync`');
  });

  test.each([
    ['another environment is active', INSTALLED, (venv) => ({ VIRTUAL_ENV: venv })],
    ['the project lacks the command', {}, undefined],
  ])('is installed by pip if %s', async (_, files, variables) => {
    const { executable, stderr } = await failureOf('numpy', files, variables);
    expect(stderr).toContain(`\`${executable} -m pip install numpy\``);
  });

  test.each(['json.nothing', '_nothing', 'a; rm b'])('called %j gets no command', async (name) => {
    const { stderr } = await failureOf(name, INSTALLED);
    expect(stderr).toContain('The Python is');
    expect(stderr).not.toContain('To install');
  });

  test('gets the same remedy from an async call', async () => {
    await expect(py.importAsync('nothing_like_it')).rejects.toThrow(/pip install nothing_like_it/);
  });
});

posixTest('a link to a file gives the same module as the file', () => {
  const at = folderWith({ 'linked.py': '' });
  symlinkSync(at('linked.py'), at('link.py'));
  expect(isSame(py.import(at('link.py')), py.import(at('linked.py')))).toBe(true);
});
