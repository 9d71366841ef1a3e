// Runs the device tests on the installed driver, and the exchange tests with each of Python's GPU
// libraries that works here. It fails if there is no GPU. Arguments go to vitest.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { root, succeeds } from '../lib/run.mjs';
import { python, requireGpu } from './gpu.mjs';

const LIBRARIES = ['PyTorch', 'CuPy', 'JAX', 'cuda.core'];

/** Why a program fails, in its last line; `undefined` if it does not. */
function problemOf(command, args) {
  const { status, signal, stderr, error } = spawnSync(command, args, {
    cwd: root,
    encoding: 'utf8',
  });
  if (status === 0) return undefined;
  return (
    error?.message ?? (stderr.trim().split('\n').at(-1) || `it ended with ${signal ?? status}`)
  );
}

requireGpu();
process.env.STRIDED_PYTHON = python;

const embed = `try { require('@strided/python').startPython() }
  catch (error) { console.error(error.message); process.exit(1) }`;
const cannotEmbed = problemOf(process.execPath, ['--eval', embed]);
const problems = LIBRARIES.map((name) =>
  cannotEmbed
    ? `Python cannot be embedded: ${cannotEmbed}`
    : problemOf(python, ['test/cuda/libraries.py', name]),
);

const vitest = [join(root, 'node_modules/vitest/vitest.mjs'), 'run', '--config'];
const env = { STRIDED_TEST_LIBRARIES: LIBRARIES.filter((_, at) => !problems[at]).join() };
const args = [...vitest, 'test/cuda/vitest.config.ts', ...process.argv.slice(2)];
const passed = succeeds(process.execPath, args, { env });

for (const [at, name] of LIBRARIES.entries()) {
  console.log(
    `Exchange with ${name}: ${problems[at] ? `NOT TESTED (${problems[at]})` : 'included'}`,
  );
}
process.exitCode = passed ? 0 : 1;
