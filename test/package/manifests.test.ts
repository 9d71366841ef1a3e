import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { OLDEST_RUST } from '../../scripts/lib/build.mjs';
import { workspacePackages } from '../../scripts/lib/workspace.mjs';
import { root } from '../support/child.js';

const packages = workspacePackages();
const textOf = (...path) => readFileSync(join(...path), 'utf8');

describe.each(packages.map((each) => [each.manifest.name, each]))(
  '%s',
  (_, { directory, manifest }) => {
    test('is an ES module with types, engines and no side effects', () => {
      const engines = { node: '>=20.19' };
      expect(manifest).toMatchObject({ type: 'module', sideEffects: false, engines });
      const modules = Object.values(manifest.exports).filter((entry) => typeof entry !== 'string');
      expect(modules).not.toEqual([]);
      for (const { browser: _, ...entry } of modules) {
        // The first condition that fits is taken, so only a loader that cannot require ESM gets CommonJS.
        expect(Object.keys(entry)).toEqual([
          'types',
          'module',
          'module-sync',
          'require',
          'default',
        ]);
        expect(entry['module-sync']).toBe(entry.default);
      }
    });

    test('has the licence, and a changelog entry for its version', () => {
      expect(manifest.license).toBe('Apache-2.0');
      expect(textOf(directory, 'LICENSE')).toBe(textOf(root, 'LICENSE'));
      expect(textOf(directory, 'CHANGELOG.md')).toContain(`\n## ${manifest.version}\n`);
    });
  },
);

test('siblings are pinned exactly, but by the adapters, which use only public names', () => {
  const versions = new Map(packages.map(({ manifest }) => [manifest.name, manifest.version]));
  const pairs = packages.flatMap(({ manifest }) =>
    Object.entries(manifest.dependencies ?? {})
      .filter(([name]) => versions.has(name))
      .map(([name, range]) => ({ user: manifest.name, name, range })),
  );
  const loose = pairs.filter(({ name, range }) => range !== versions.get(name));
  expect(new Set(loose.map(({ user, range }) => `${user} ${range[0]}`))).toEqual(
    new Set(['@strided/adapters ^']),
  );
});

test('the manual names the oldest Rust that the lints compile with', () => {
  for (const page of ['README.md', 'CONTRIBUTING.md', 'docs/install.md']) {
    expect(textOf(root, page).match(/(?<=Rust )\d+\.\d+/g), page).toEqual([OLDEST_RUST]);
  }
});

test('an install from git bundles every sibling that the root needs', () => {
  const { dependencies, bundleDependencies } = packages.at(-1).manifest;
  expect(bundleDependencies).toEqual(
    Object.keys(dependencies).filter((name) => name.startsWith('@strided/')),
  );
});
