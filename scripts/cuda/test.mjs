// Runs the device tests on the installed driver, with each of Python's GPU libraries, and then under
// compute-sanitizer. Arguments go to vitest. The exit status is 1 for a failure or no GPU, and 2 if
// all that ran passed but a part could not be tested.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { Device, Program } from '@strided/cuda';
import { root, succeeds } from '../lib/run.mjs';
import { python, requireGpu } from './gpu.mjs';
import { findSanitizer, sanitizerRuns } from './sanitize.mjs';

const LIBRARIES = ['PyTorch', 'CuPy', 'JAX', 'Numba', 'cuda.core'];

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

function problemOfCompiler() {
  try {
    new Program('').compile();
    return undefined;
  } catch (error) {
    return error.message;
  }
}

requireGpu();
process.env.STRIDED_PYTHON = python;

const embed = `try { require('@strided/python').startPython() }
  catch (error) { console.error(error.message); process.exit(1) }`;
const cannotEmbed = problemOf(process.execPath, ['--eval', embed]);
const cannotCompile = problemOfCompiler();
const libraryProblems = LIBRARIES.map((name) =>
  cannotEmbed
    ? `Python cannot be embedded: ${cannotEmbed}`
    : problemOf(python, ['test/cuda/libraries/libraries.py', name]),
);
const libraries = LIBRARIES.filter((_, at) => !libraryProblems[at]);

const leftOut = [
  ...(libraries.length === 0 ? ['**/libraries/**'] : []),
  ...(cannotCompile ? ['**/launches.*', '**/ordering.*'] : []),
];
const vitest = [
  ...[
    join(root, 'node_modules/vitest/vitest.mjs'),
    'run',
    '--config',
    'test/cuda/vitest.config.ts',
  ],
  ...leftOut.flatMap((pattern) => ['--exclude', pattern]),
];
const env = { STRIDED_TEST_LIBRARIES: libraries.join() };

/** By the part's name. */
const outcomes = new Map();
const notTested = (part, why) => outcomes.set(part, `NOT TESTED (${why})`);

function attempt(part, command, args) {
  const start = performance.now();
  const verdict = succeeds(command, args, { env }) ? 'passed' : 'FAILED';
  outcomes.set(part, `${verdict} in ${Math.round((performance.now() - start) / 1000)} s`);
}

const given = process.argv.slice(2);
attempt('The tests', process.execPath, [...vitest, ...given]);
if (cannotCompile) notTested('Launches and stream ordering', cannotCompile);
for (const [at, name] of LIBRARIES.entries()) {
  if (libraryProblems[at]) notTested(`Exchange with ${name}`, libraryProblems[at]);
  else outcomes.set(`Exchange with ${name}`, 'included');
}

const sanitizer = findSanitizer();
for (const [tool, args] of sanitizerRuns([process.execPath, ...vitest])) {
  const part = `The kernels under ${tool}`;
  if (sanitizer === undefined)
    notTested(part, 'compute-sanitizer is not on the PATH or in CUDA_HOME');
  else if (given.length > 0) notTested(part, 'only some tests were asked for');
  else attempt(part, sanitizer, args);
}

for (const [part, outcome] of outcomes) console.log(`${part}: ${outcome}`);
if (Device.count() === 1) console.log('With one GPU, copies between devices stayed within it.');
const any = (word) => [...outcomes.values()].some((outcome) => outcome.startsWith(word));
process.exitCode = any('FAILED') ? 1 : any('NOT TESTED') ? 2 : 0;
