// Versioning runs in a copy of the repository. Releasing is a dry run, against a local registry.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { platformName } from '@strided/native';
import { expect, onTestFinished, test } from 'vitest';
import { readManifest, workspacePackages } from '../../scripts/lib/workspace.mjs';
import { outputOf, root, runProgram } from '../support/child.js';
import { directoryWith, outsideNpm, repositoryCopy } from './projects.js';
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
  const users = ['dlpack', 'cai', 'cuda', 'files', 'memoryview', 'python'].map(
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

test('a dry run checks everything and lists each new version after those it needs', async () => {
  const versions = versionsIn(root);
  const registry = await startRegistry((name) =>
    name === '@strided/layout' ? [versions[name]] : undefined,
  );
  onTestFinished(registry.close);
  const userconfig = join(
    directoryWith({ npmrc: `${registry.url.slice(5)}:_authToken=none` }),
    'npmrc',
  );
  const env = {
    ...outsideNpm,
    npm_config_registry: registry.url,
    npm_config_userconfig: userconfig,
  };
  const output = await outputOf('npm', ['run', 'release', '--', '--dry-run', '--no-build'], {
    env,
    timeout: 280_000,
  });

  const listed = [...output.matchAll(/^\+ (.+)@/gm)].map(([, name]) => name);
  const addons = ['native', 'python'].map((name) => `@strided/${name}-${platformName()}`);
  const fresh = Object.keys(versions).filter((name) => name !== '@strided/layout');
  expect(listed.toSorted()).toEqual([...fresh, ...addons].sort());
  for (const [first, second] of [
    [addons[0], '@strided/native'],
    ['@strided/native', '@strided/buffer'],
    ['@strided/memoryview', '@strided/adapters'],
    ['@strided/python', 'strided'],
  ]) {
    expect(listed.indexOf(first)).toBeLessThan(listed.indexOf(second));
  }
  expect(output).toMatch(/^= @strided\/layout@.* is already published$/m);
  expect(output).toMatch(/A real release would stop here[\s\S]*strided\.win32-x64-msvc\.node/);
  expect(registry.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
}, 300_000);

test('a misspelt option stops a release before it starts', async () => {
  const args = ['scripts/release.mjs', '--dry-run', '--no-biuld'];
  const usage = expect.stringMatching(/^Usage: npm run release/);
  expect(await runProgram(process.execPath, args)).toMatchObject({
    code: 1,
    stdout: '',
    stderr: usage,
  });
});
