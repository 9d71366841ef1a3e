import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { python } from '../../scripts/lib/cache.mjs';
import { readManifest } from '../../scripts/lib/workspace.mjs';
import { outputOf, root, runScenario } from '../support/child.js';
import { quickBuild } from '../support/quick-build.mjs';
import {
  barePath,
  directoryWith,
  emptyProject,
  outsideNpm,
  packTarballs,
  repositoryCopy,
} from './projects.js';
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

  writeFileSync(join(cwd, 'model.py'), 'RATE = 1');
  await outputOf('npm', ['exec', '--offline', '--', 'strided', 'types', 'model.py'], project);
  expect(readFileSync(join(cwd, 'strided-python.d.ts'), 'utf8')).toContain('RATE: number;');

  // The main job decodes with sharp, whose adapter comes only in the tarballs.
  const forAdapters = /strided-(adapters|memoryview|dlpack|cai|buffer|native|layout)-[^/]*$/;
  const sharp = `sharp@${readManifest(join(root, 'node_modules/sharp')).version}`;
  const wanted = [...packTarballs().filter((path) => forAdapters.test(path)), sharp];
  const flags = ['--prefer-offline', `--@strided:registry=${registry.url}`];
  await outputOf('npm', ['install', ...flags, ...wanted], { ...project, timeout: 4 * MINUTES });
  cpSync(join(root, 'examples/main-job'), join(cwd, 'main-job'), { recursive: true });
  expect(await runScenario('main-job/main.mjs', project)).toMatch(
    /ok: Pillow .* same bytes[\s\S]*ok: both sides have one address[\s\S]*ok: the file decodes/,
  );
});
