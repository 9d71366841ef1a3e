// Versioning runs in a copy of the repository. Releasing is a dry run, against a local registry.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { platformName } from '@strided/native';
import { expect, onTestFinished, test } from 'vitest';
import { condaEnvironment } from '../../scripts/lib/conda.mjs';
import { readManifest, workspacePackages } from '../../scripts/lib/workspace.mjs';
import { outputOf, root, runProgram } from '../support/child.js';
import { outsideNpm, repositoryCopy } from './projects.js';
import { startRegistry } from './registry.js';

const versionsIn = (checkout) =>
  Object.fromEntries(
    workspacePackages(checkout).map(({ manifest }) => [manifest.name, manifest.version]),
  );

async function versioned(changeset) {
  const cwd = await repositoryCopy();
  for (const name of readdirSync(join(cwd, '.changeset'))) {
    if (name.endsWith('.md')) rmSync(join(cwd, '.changeset', name));
  }
  writeFileSync(join(cwd, '.changeset/change.md'), changeset);
  const PATH = `${join(root, 'node_modules/.bin')}:${process.env.PATH}`;
  const env = { ...outsideNpm, PATH, npm_config_offline: 'true' };
  await outputOf('npm', ['run', 'changeset', '--', 'version'], { cwd, env });
  const [before, after] = [versionsIn(root), versionsIn(cwd)];
  const changed = Object.keys(after).filter((name) => after[name] !== before[name]);
  return { cwd, after, changed, read: (path) => readFileSync(join(cwd, path), 'utf8') };
}

test('a changeset versions its own package alone, and its changelog gains only its words', async () => {
  const { after, changed, read } = await versioned(
    "---\n'strided': patch\n---\n\nDoctor is quicker.\n",
  );
  expect(changed).toEqual(['strided']);
  expect(read('CHANGELOG.md')).toContain(
    `## ${after.strided}\n\n### Patch Changes\n\n- Doctor is quicker.\n\n## `,
  );
});

test('a breaking change moves the packages that need it, and the lockfile follows', async () => {
  const { cwd, after, changed, read } = await versioned(
    "---\n'@strided/cuda': major\n---\n\nNew streams.\n",
  );
  const cuda = after['@strided/cuda'];
  expect(changed).toEqual(['@strided/cuda', 'strided']);
  expect(read('CHANGELOG.md')).toContain(`- Needs \`@strided/cuda\` ${cuda}.`);
  const expected = { workspaces: ['packages/*'], dependencies: { '@strided/cuda': cuda } };
  expect(readManifest(cwd)).toMatchObject(expected);
  expect(JSON.parse(read('package-lock.json')).packages).toMatchObject({
    '': { ...expected, version: after.strided },
    'packages/cuda': { version: cuda },
  });
});

test('a patch to shared internals moves every package that uses them, still pinned', async () => {
  const { cwd, after, changed } = await versioned("---\n'@strided/buffer': patch\n---\n\nA fix.\n");
  const users = ['dlpack', 'cai', 'cuda', 'files', 'image', 'memoryview', 'python'].map(
    (name) => `@strided/${name}`,
  );
  expect(changed.toSorted()).toEqual(['@strided/buffer', ...users, 'strided'].sort());
  for (const { manifest } of workspacePackages(cwd)) {
    if (manifest.name === '@strided/adapters') continue;
    const siblings = Object.keys(manifest.dependencies ?? {}).filter((name) => name in after);
    const pins = siblings.map((name) => [name, after[name]]);
    expect(manifest.dependencies ?? {}).toMatchObject(Object.fromEntries(pins));
  }
});

test('a dry run publishes every package to a local registry, and installs from it', async () => {
  // It stands for the registry that a real release would go to.
  const real = await startRegistry(() => undefined);
  onTestFinished(real.close);
  const env = { ...outsideNpm, NO_COLOR: '1', 'npm_config_@strided:registry': real.url };
  const args = ['run', 'release', '--', '--dry-run', '--no-build'];
  const output = await outputOf('npm', args, { env, timeout: 280_000 });

  const installed = [...output.matchAll(/node_modules\/(\S*strided\S*)$/gm)].map(
    ([, name]) => name,
  );
  const addons = ['native', 'python'].map((name) => `@strided/${name}-${platformName()}`);
  expect(installed.sort()).toEqual([...Object.keys(versionsIn(root)), ...addons].sort());
  expect(output).toMatch(/^Addon +loaded$/m);
  expect(output).toMatch(/A real release would stop here[\s\S]*strided\.win32-x64-msvc\.node/);
  expect(real.requests).toEqual([]);
}, 300_000);

test('the workflow builds every target that is released, and passes actionlint', async () => {
  const workflow = readFileSync(join(root, '.github/workflows/ci.yml'), 'utf8');
  const built = [...workflow.matchAll(/- target: (\S+)/g)].map(([, target]) => target);
  for (const name of ['native', 'python']) {
    expect(readManifest(join(root, 'packages', name)).napi.targets).toEqual(built);
  }
  expect(await outputOf(join(condaEnvironment('actionlint'), 'bin/actionlint'), [])).toBe('');
});

test('a misspelt option stops a release before it starts', async () => {
  const args = ['scripts/release.mjs', '--dry-run', '--no-biuld'];
  const usage = expect.stringMatching(/^Usage: npm run release/);
  expect(await runProgram(process.execPath, args)).toMatchObject({
    code: 1,
    stdout: '',
    stderr: usage,
  });
});
