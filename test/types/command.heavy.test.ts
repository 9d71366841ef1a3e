// `strided types`, whose output is compiled as strict TypeScript and then run against the same Python.
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { condaEnvironment } from '../../scripts/lib/conda.mjs';
import { pythonIn } from '../../scripts/lib/venv.mjs';
import { directoryWith } from '../package/projects.js';
import { outputOf, root, runProgram, runScenario } from '../support/child.js';

function projectWith(files = {}) {
  const cwd = directoryWith({ 'package.json': '{ "type": "module" }', ...files });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(root, join(cwd, 'node_modules/strided'));
  symlinkSync(join(root, 'node_modules/@types'), join(cwd, 'node_modules/@types'));
  const types = (args, options?) =>
    runProgram(process.execPath, [join(root, 'lib/cli.js'), 'types', ...args], { cwd, ...options });
  const path = join(cwd, 'strided-python.d.ts');
  return { cwd, types, path, text: () => readFileSync(path, 'utf8') };
}

test('a module of our own, NumPy and SciPy compile, refuse mistakes, and run as typed', async () => {
  const { cwd, types, text } = projectWith();
  cpSync(new URL('project', import.meta.url), cwd, { recursive: true });
  expect(await types(['./model.py', 'numpy', 'scipy'])).toMatchObject({ code: 0 });
  await outputOf('tsc', [], { cwd });
  for (const name of ['own', 'libraries']) {
    expect(await runScenario(`${name}.mjs`, { cwd: join(cwd, 'compiled') })).toBe('ok\n');
  }
  expect(text()).toContain('/** Multiplies a value. */\n  scale(');
  expect(text()).toContain('/** Adds the prices up. */\n  total(');
  expect(text()).toContain('/** Samples in a second. */\n  RATE: number;');
  expect(text()).toContain('Return a new array of given shape and type, filled with zeros.');
  expect(text()).not.toMatch(/^export const broken|[^\n\P{C}]/mu);
  expect(text()).not.toContain(cwd);
});

const MODEL = 'def area(side: float) -> float:\n    return side * side\n';

test('--check passes from any folder, fails once a source has changed, and writes nothing', async () => {
  const { cwd, types, path, text } = projectWith({ 'py/a b/model.py': MODEL });
  const stale = (state) => ({ code: 1, stderr: expect.stringContaining(`d.ts is ${state}`) });
  expect(await types(['py/a b/model.py', '--check'])).toMatchObject(stale('missing'));
  expect(await types(['a b/model.py'], { cwd: join(cwd, 'py') })).toMatchObject({ code: 0 });
  writeFileSync(path, `\ufeff${text().replaceAll('\n', '\r\n')}`);
  expect(await types(['--check'], { cwd: join(cwd, 'py') })).toMatchObject({ code: 0 });
  const before = text();
  appendFileSync(join(cwd, 'py/a b/model.py'), 'SIDES = 4\n');
  expect(await types(['--check'])).toMatchObject(stale('out of date'));
  expect(text()).toBe(before);
  await types([]);
  expect(text()).toContain('SIDES: number;');
});

test("the project's files are not run, and PyTorch's tensors are arrays though it is not read", async () => {
  const source = `import torch, nowhere\nopen("ran", "w")\ndef f(x: torch.Tensor, y: nowhere.Y) -> torch.Tensor: ...`;
  const { cwd, types } = projectWith({ 'net.py': source });
  expect(await types(['net', '--out', 'src/py.d.ts'])).toMatchObject({ code: 0 });
  expect(readFileSync(join(cwd, 'src/py.d.ts'), 'utf8')).toMatch(
    /f\(\.\.\.args: \[x: \$\.TensorLike, y: \$\.PyArgument].*: \$\.PyObject;/,
  );
  expect(existsSync(join(cwd, 'ran'))).toBe(false);
});

test('Python 3.9, which has an older mypy, gives the same types', async () => {
  const { types } = projectWith({ 'model.py': MODEL });
  await types(['model.py']);
  const env = { STRIDED_PYTHON: pythonIn(condaEnvironment('python=3.9')) };
  expect(await types(['--check'], { env })).toMatchObject({ code: 0 });
});

test.each([
  ['gone.py', /there is no file .*gone\.py/],
  ['broken.py', /broken\.py:1: error/],
  ['nothing_like_it', /cannot import nothing_like_it in .*python.*strided python add/],
  ['os; import this', /is no module's name/],
])('%j is refused by name, and the old types stay', async (source, reason) => {
  const { types, text } = projectWith({ 'model.py': MODEL, 'broken.py': 'def f(:' });
  await types(['model.py']);
  const before = text();
  expect(await types([source])).toMatchObject({ code: 1, stderr: expect.stringMatching(reason) });
  expect(text()).toBe(before);
});

test("a file of the user's own is never overwritten", async () => {
  const { types, text } = projectWith({ 'model.py': MODEL, 'strided-python.d.ts': '// Mine' });
  expect((await types(['model.py'])).stderr).toMatch(/was not written by this command/);
  expect(text()).toBe('// Mine');
});
