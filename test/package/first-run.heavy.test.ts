import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { native } from '@strided/native';
import { expect, test } from 'vitest';
import { outputOf } from '../support/child.js';
import { examplesOf, readPage } from '../support/manual.js';
import { outsideNpm, repositoryCopy } from './projects.js';

const timeout = 900_000;

test("npm start in a fresh clone prints its steps and runs the job, and then the README's sample runs", {
  timeout,
}, async () => {
  const cwd = await repositoryCopy();
  const env = {
    ...outsideNpm,
    STRIDED_PYTHON: undefined,
    VIRTUAL_ENV: undefined,
    CARGO_TARGET_DIR: undefined,
  };
  const [setUp, job] = (await outputOf('npm', ['start'], { cwd, env, timeout })).split(
    '==> Running the main job',
  );
  expect(setUp.trim().split('\n').length).toBeLessThan(12);
  expect(job).toMatch(/ok: Pillow .* same bytes[\s\S]*ok: both sides have one address/);
  expect(existsSync(join(cwd, 'node_modules/onnxruntime-node'))).toBe(false);

  const doctor = await outputOf(process.execPath, ['lib/cli.js', 'doctor', '--json'], { cwd, env });
  expect(JSON.parse(doctor).addon.instructionSet).toBe(native().instructionSet());

  const [sample] = examplesOf(readPage('README.md'));
  writeFileSync(join(cwd, 'sample.mjs'), sample.code);
  const printed = await outputOf(process.execPath, ['../sample.mjs'], {
    cwd: join(cwd, 'docs'),
    env,
  });
  expect(printed).toBe('255 127.5\n[ 3, 480, 640 ] 1\n');
});
