import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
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
      for (const entry of modules) expect(Object.keys(entry)).toEqual(['types', 'default']);
    });

    test('has the licence, and a changelog entry for its version', () => {
      expect(manifest.license).toBe('Apache-2.0');
      expect(textOf(directory, 'LICENSE')).toBe(textOf(root, 'LICENSE'));
      expect(textOf(directory, 'CHANGELOG.md')).toContain(`\n## ${manifest.version}\n`);
    });
  },
);

test('packages depend on their siblings by caret ranges', () => {
  const pairs = packages.flatMap(({ manifest }) => Object.entries(manifest.dependencies ?? {}));
  const siblings = pairs.filter(([name]) => name.startsWith('@strided/'));
  expect(siblings).not.toEqual([]);
  expect(siblings.filter(([, range]) => !/^\^\d/.test(range))).toEqual([]);
});

test('an install from git bundles every package that the root needs', () => {
  const { dependencies, bundleDependencies } = packages.at(-1).manifest;
  expect(bundleDependencies).toEqual(Object.keys(dependencies));
});
