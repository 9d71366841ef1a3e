// The tarballs under bundlers and test runners, each with its default settings, outside the checkout.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { beforeAll, describe, expect, test } from 'vitest';
import { python } from '../../scripts/lib/cache.mjs';
import { outputOf, runProgram, runScenario } from '../support/child.js';
import { directoryWith, emptyProject, outsideNpm, packTarballs } from './projects.js';

const cwd = emptyProject();
const env = { ...outsideNpm, STRIDED_PYTHON: python, NO_COLOR: '1' };
const RESULT = '-1,-3,-2,-4';
const write = (name, text) => writeFileSync(join(cwd, name), text);

beforeAll(async () => {
  write('package.json', '{ "private": true }');
  const wanted = [...packTarballs(), 'jest@30', 'vitest@4', 'ndarray@1'];
  await outputOf('npm', ['install', '--ignore-scripts', '--prefer-offline', ...wanted], {
    cwd,
    env,
    timeout: 280_000,
  });
  write('main.js', "import { work } from './bundled.js'; work('a.npz').then(console.log);");
});

describe.each([
  ['esm', 'app.mjs'],
  ['cjs', 'app.cjs'],
])('an esbuild bundle for Node, as %s', (format, name) => {
  async function bundleIn(folder, settings = {}) {
    const outfile = join(folder, name);
    const options = { bundle: true, platform: 'node', minify: true, format, outfile, ...settings };
    const { warnings } = await build({ absWorkingDir: cwd, entryPoints: ['main.js'], ...options });
    expect(warnings).toEqual([]);
    return outfile;
  }

  // With conditions of its own, esbuild takes the builds that are meant for Node itself.
  test.each([{}, { conditions: ['own'] }])(
    "finds the addons in the project's node_modules, with %j",
    async (settings) => {
      const file = await bundleIn(join(cwd, 'out/server'), settings);
      expect(await runScenario(file, { cwd: directoryWith(), env })).toBe(`${RESULT}\n`);
    },
  );

  test('finds them where they lie within strided, as after an install from git', async () => {
    const project = directoryWith();
    for (const [from, to] of [
      ['strided', 'strided'],
      ['@strided', 'strided/node_modules/@strided'],
    ]) {
      cpSync(join(cwd, 'node_modules', from), join(project, 'node_modules', to), {
        recursive: true,
      });
    }
    expect(await runScenario(await bundleIn(join(project, 'out')), { cwd: project, env })).toBe(
      `${RESULT}\n`,
    );
  });
});

test('an esbuild bundle for browsers copies, from require() too', async () => {
  const outfile = join(cwd, 'out/page.js');
  const contents = `const { StridedMemoryView } = require('strided');
    console.log(StridedMemoryView.fromArray([1, 2]).sliced('::-1').copy().toArray().join());`;
  await build({ stdin: { contents, resolveDir: cwd }, bundle: true, outfile });
  expect(readFileSync(outfile, 'utf8')).not.toContain('getBuiltinModule');
  expect(await runScenario(outfile, { cwd })).toBe('2,1\n');
});

const TEST = `test('it works', async () => {
  const view = StridedMemoryView.zeros([2], 'int8').fill(3);
  expect(toNdarray(view).get(1)).toBe(3);
  expect(() => view.copyFrom(new Int8Array(3))).toThrow(StridedError);
  await expect(view.copyAsync()).resolves.toEqual(StridedMemoryView.fromArray([3, 3], 'int8'));
  saveNpz('b.npz', { view }, { compress: true });
  expect(startPython().import('numpy').sum(openNpz('b.npz').get('view'))).toBe(6);
  const answers = [new Response('', { status: 503 }), new Response(encodeNpy(view))];
  const fetch = async () => answers.shift();
  expect((await loadNpyAsync(new URL('http://localhost/a.npy'), { fetch })).get(1)).toBe(3);
});`;
const NAMES =
  '{ encodeNpy, loadNpyAsync, openNpz, StridedError, StridedMemoryView, saveNpz, startPython }';

test('Jest runs it in each of several files', async () => {
  const start = `const ${NAMES} = require('strided'); const { toNdarray } = require('@strided/adapters/ndarray');`;
  for (const name of ['one', 'two']) write(`${name}.test.js`, `${start}\n${TEST}`);
  const jest = ['node_modules/jest/bin/jest.js', '--runInBand', 'test.js'];
  const { code, stderr } = await runProgram(process.execPath, jest, { cwd, env });
  expect([code, stderr]).toEqual([0, expect.stringMatching(/Tests: +2 passed, 2 total/)]);
});

test("Jest shows unequal views' values, and tells their dtypes apart", async () => {
  write(
    'unequal.js',
    `const { StridedMemoryView: View } = require('strided');
    const field = (a) => View.fromArray([{ a, b: 0 }, { a: 0, b: 0 }], [['a', 'int32'], ['b', 'int8']]).field('a');
    test('values', () => expect(field(204)).toEqual(field(205)));
    test('dtypes', () => expect(View.zeros([1], 'uint8')).toStrictEqual(View.zeros([1], 'float32')));`,
  );
  const jest = ['node_modules/jest/bin/jest.js', '--no-colors', '--testRegex', 'unequal.js'];
  const { stderr } = await runProgram(process.execPath, jest, { cwd, env });
  expect(stderr).toMatch(/- +205,\n +\+ +204,/);
  expect(stderr).toMatch(/- +"dtype": "float32",\n +\+ +"dtype": "uint8",/);
});

test.each(['forks', 'threads'])('Vitest runs it, in %s', async (pool) => {
  const start = `import ${NAMES} from 'strided'; import { toNdarray } from '@strided/adapters/ndarray'; import { expect, test } from 'vitest';`;
  write('it.spec.mjs', `${start}\n${TEST}`);
  const args = ['run', `--pool=${pool}`, 'spec'];
  expect(await runScenario('node_modules/vitest/vitest.mjs', { cwd, env, args })).toMatch(
    /Tests +1 passed/,
  );
});
