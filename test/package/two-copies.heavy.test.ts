// Two real installs in one process, and Jest's second test file.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { outputOf, runProgram } from '../support/child.js';
import { NODE_MAJORS, nodeBinary } from '../support/runtimes.js';
import { emptyProject, outsideNpm, packTarballs } from './projects.js';

const projects = [emptyProject(), emptyProject()];
const [cwd] = projects;

beforeAll(async () => {
  const tarballs = packTarballs();
  for (const project of projects) {
    const extra = project === cwd ? ['jest@30'] : [];
    const args = ['install', '--ignore-scripts', ...tarballs, ...extra];
    await outputOf('npm', args, { cwd: project, env: outsideNpm, timeout: 280_000 });
  }
});

test.each(NODE_MAJORS)(
  "each takes the other's objects, or names the cause, on Node %i",
  async (major) => {
    const output = await outputOf(await nodeBinary(major), ['two-copies.mjs', ...projects], {
      cwd,
    });
    expect(output).toBe('mixed\n');
  },
);

test.each(
  NODE_MAJORS.flatMap((major) => [
    [major, ['exit'], 0],
    [major, ['exit', 'busy'], 0],
    [major, ['return'], 0],
    [major, ['throw'], 1],
  ]),
)('Python ends once, after both are done, on Node %i by %j', async (major, ending, code) => {
  const args = ['two-copies-exit.mjs', ...projects, ...ending];
  expect(await runProgram(await nodeBinary(major), args, { cwd })).toMatchObject({
    code,
    signal: null,
    stdout: 'listener 0 1\nlistener 1 1\nhandler 1\nhandler 0\n',
  });
});

test.each([[[]], [['--forceExit']]])("Jest's later test files pass too, with %j", async (flags) => {
  for (const name of ['one', 'two', 'three']) {
    cpSync(join(cwd, 'jest-file.cjs'), join(cwd, `${name}.test.cjs`));
  }
  const jest = ['--experimental-vm-modules', 'node_modules/jest/bin/jest.js', '--runInBand'];
  const { code, stderr } = await runProgram(process.execPath, [...jest, ...flags], { cwd });
  expect(stderr).toMatch(/Tests: +9 passed, 9 total/);
  expect(code).toBe(0);
});
