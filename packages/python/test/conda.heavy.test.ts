import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { condaEnvironment } from '../../../scripts/lib/conda.mjs';
import { smoke } from './installation.js';

function conda(series, ...packages) {
  const prefix = realpathSync(condaEnvironment(`python=${series}`, ...packages));
  return { prefix, env: { STRIDED_PYTHON: join(prefix, 'bin/python') } };
}

test("conda's Python 3.9, the oldest supported, works", { timeout: 300_000 }, async () => {
  const { prefix, env } = conda('3.9');
  expect(await smoke(env)).toMatchObject({ prefix, version: expect.stringMatching(/^3\.9\./) });
});

test("conda's SciPy imports, if need be after the fix given", { timeout: 300_000 }, async () => {
  const { prefix, env } = conda('3.14', 'scipy');
  const source = 'import scipy.optimize, scipy.sparse, scipy.spatial, scipy.fft';
  const first = await smoke(env, { source });
  // Only a system whose own libstdc++ is as new as conda's has no problem to report.
  const fix = first.report.problems[0]?.fix ?? '';
  if (first.code !== undefined) expect(first.message).toContain(fix || 'a fix');
  const [, LD_LIBRARY_PATH] = /export LD_LIBRARY_PATH='?(.*?)'?`/.exec(fix) ?? [];
  const second = await smoke({ ...env, LD_LIBRARY_PATH }, { source });
  expect(second).toMatchObject({ prefix, report: { problems: [] } });
});
