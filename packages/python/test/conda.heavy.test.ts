import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { outputOf, root } from '../../../test/support/child.js';
import { smoke } from './installation.js';

/** A conda-forge environment, which the first run installs under `.cache/`. */
async function conda(series, ...packages) {
  const prefix = join(root, '.cache/conda', [series, ...packages].join('-'));
  const complete = join(prefix, 'complete');
  if (!existsSync(complete)) {
    rmSync(prefix, { recursive: true, force: true });
    const args = ['create', '-yq', '-p', prefix, '-c', 'conda-forge', `python=${series}`];
    await outputOf('micromamba', [...args, ...packages], { timeout: 280_000 });
    writeFileSync(complete, '');
  }
  return { prefix, env: { STRIDED_PYTHON: join(prefix, 'bin/python') } };
}

test("conda's Python 3.9, the oldest supported, works", { timeout: 300_000 }, async () => {
  const { prefix, env } = await conda('3.9');
  expect(await smoke(env)).toMatchObject({ prefix, version: expect.stringMatching(/^3\.9\./) });
});

test("conda's SciPy imports, if need be after the fix given", { timeout: 300_000 }, async () => {
  const { prefix, env } = await conda('3.14', 'scipy');
  const source = 'import scipy.optimize, scipy.sparse, scipy.spatial, scipy.fft';
  const first = await smoke(env, { source });
  // Only a system whose own libstdc++ is as new as conda's has no problem to report.
  const fix = first.report.problems[0]?.fix ?? '';
  if (first.code !== undefined) expect(first.message).toContain(fix || 'a fix');
  const [, LD_LIBRARY_PATH] = /export LD_LIBRARY_PATH='?(.*?)'?`/.exec(fix) ?? [];
  const second = await smoke({ ...env, LD_LIBRARY_PATH }, { source });
  expect(second).toMatchObject({ prefix, report: { problems: [] } });
});
