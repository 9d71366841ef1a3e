// Repeats the tests of the GPU's kernels under NVIDIA's compute-sanitizer.
import { join } from 'node:path';
import { outputOf } from '../lib/run.mjs';

/** These tests trap on purpose, or are too large to instrument. */
const LEFT_OUT = 'checkBounds|64 MiB';

/** The test files that each of its tools watches. */
const TOOLS = {
  memcheck: ['kernels', 'casts', 'batches', 'launches'],
  racecheck: ['kernels'],
};

/** The program, if it is installed. */
export function findSanitizer() {
  const { CUDA_HOME, CUDA_PATH } = process.env;
  const toolkits = [CUDA_HOME, CUDA_PATH, '/usr/local/cuda'].filter(Boolean);
  return ['', ...toolkits.map((toolkit) => join(toolkit, 'bin'))]
    .map((folder) => join(folder, 'compute-sanitizer'))
    .find((program) => outputOf(program, ['--version']) !== null);
}

/** Each tool's name, and the sanitizer's arguments that run `vitest`, a command, under it. */
export function sanitizerRuns(vitest) {
  return Object.entries(TOOLS).map(([tool, files]) => [
    tool,
    [
      ...['--tool', tool, '--target-processes', 'all', '--error-exitcode', '1'],
      // The tests make calls that are meant to fail.
      ...['--report-api-errors', 'no'],
      ...vitest,
      ...files.map((file) => `test/cuda/${file}.test.ts`),
      ...['--testNamePattern', `^(?!.*(${LEFT_OUT}))`],
    ],
  ]);
}
