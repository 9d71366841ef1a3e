// The archive for GPU hosts, unpacked away from the checkout and run on the simulated driver.
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { python } from '../../../scripts/lib/cache.mjs';
import { outputOf, runProgram } from '../../support/child.js';
import { simulatedDriverEnv } from '../../support/cuda.mjs';

const directory = mkdtempSync(join(tmpdir(), 'strided-'));
const [archive, tools] = [join(directory, 'gpu.tar.xz'), join(directory, 'bin')];

beforeAll(async () => {
  await outputOf(process.execPath, ['scripts/cuda/pack.mjs', archive], { timeout: 280_000 });
  await outputOf(python, ['-m', 'tarfile', '-e', archive, directory]);
  mkdirSync(tools);
  symlinkSync('/usr/bin/dirname', join(tools, 'dirname'));
});
afterAll(() => rmSync(directory, { recursive: true }));

/** Runs the launcher with no Node, npm or compiler on the path. */
function launch(args, settings = {}, executable = python) {
  const env = simulatedDriverEnv(
    { VERSION: 13000, ...settings },
    { PATH: tools, NO_COLOR: '1', STRIDED_CACHE_DIR: directory },
  );
  const options = { cwd: directory, env: { ...env, STRIDED_PYTHON: executable } };
  return runProgram(join(directory, 'strided-gpu/run'), args, options);
}

test('it is under 55 MiB, and holds no driver', () => {
  expect(statSync(archive).size).toBeLessThan(55 * 2 ** 20);
  const files = readdirSync(join(directory, 'strided-gpu'), { recursive: true });
  expect(files).toContain('node');
  expect(files.filter((file) => /libcuda|cuda\/driver\//.test(file))).toEqual([]);
});

test('it runs the device tests on one GPU, and fails for the parts that it could not', async () => {
  const { code, stdout, stderr } = await launch(['test', '-t', '^(?!268,435,457)'], { DEVICES: 1 });
  expect(code, stdout + stderr).toBe(2);
  expect(stdout).toMatch(/Test Files +14 passed \| 3 skipped/);
  expect(stdout).toMatch('The tests: passed');
  expect(stdout).toMatch('The kernels under memcheck: NOT TESTED');
  expect(stdout).toMatch('Exchange with cuda.core: included');
  expect(stdout).toMatch('Exchange with CuPy: NOT TESTED');
});

test('with a Python that cannot be embedded, it says so and does the rest', async () => {
  const { code, stdout } = await launch(['test', 'memory', 'libraries'], {}, join(tools, 'none'));
  expect(stdout).toMatch(/Test Files +1 passed.*NOT TESTED \(Python cannot be embedded/s);
  expect(stdout).toMatch(/Launches and stream ordering: NOT TESTED .*pip install/);
  expect(code).toBe(2);
});

test('it runs the benchmark', async () => {
  const { code, stdout, stderr } = await launch(['bench', '--quick']);
  expect(code, stderr).toBe(0);
  expect(stdout).toMatch(/\| transpose \| float32 64×64 \| [\d.]+ \| [\d.]+ \([\d.]+\) \|/);
  expect(stdout).toMatch(/\| launch with two arrays \| float32 1 \| [\d.]+ µs \|/);
  expect(stdout).toMatch(/mean \| cuMemcpyDtoD \| 0.85 \| [\d.]+ \| (met|MISSED) \|/);
  expect(stdout).toMatch('| A launch | CuPy | 1 |  | NOT MEASURED |');
});

test('it holds what the examples need', async () => {
  const cwd = join(directory, 'strided-gpu');
  const options = { cwd, env: { STRIDED_PYTHON: python } };
  const output = await outputOf(join(cwd, 'node'), ['examples/gpu-kernel/main.mjs'], options);
  expect(output).toMatch('Compiled scale_rows');
});

test('it fails when there is no GPU', async () => {
  const { code, stderr } = await launch([], { DEVICES: 0 });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/needs a GPU.*CUDA_ERROR_NO_DEVICE/)]);
});
