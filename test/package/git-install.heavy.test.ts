import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { python } from '../../scripts/lib/cache.mjs';
import { outputOf, runScenario } from '../support/child.js';
import { quickBuild } from '../support/quick-build.mjs';
import { barePath, directoryWith, emptyProject, outsideNpm, repositoryCopy } from './projects.js';
import { startSquattedRegistry } from './registry.js';

const MINUTES = 60_000;

test('npm install git+file://… gives a working strided', { timeout: 25 * MINUTES }, async () => {
  const [cwd, repository, registry] = [
    emptyProject(),
    await repositoryCopy(),
    await startSquattedRegistry(),
  ];
  onTestFinished(registry.close);
  await outputOf('npm', ['install', `git+${pathToFileURL(repository)}`], {
    cwd,
    env: {
      ...outsideNpm,
      ...quickBuild(0),
      CARGO_TARGET_DIR: directoryWith(),
      'npm_config_@strided:registry': registry.url,
    },
    timeout: 24 * MINUTES,
  });
  expect(registry.downloads()).toEqual([]);

  const project = { cwd, env: { ...outsideNpm, PATH: barePath(), STRIDED_PYTHON: python } };
  await outputOf('npm', ['ls', '--all'], project);
  for (const part of ['copies', 'dlpack', 'files', 'python']) {
    expect(await runScenario('tour.mjs', { ...project, args: [part] })).toBe('ok\n');
  }
  const doctor = await outputOf('npm', ['exec', '--offline', '--', 'strided', 'doctor'], project);
  expect(doctor).toMatch(/^Addon +loaded$/m);
});
