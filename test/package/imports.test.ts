import { expect, test } from 'vitest';
import { importViolations } from '../../scripts/lib/imports.mjs';
import { directoryWith } from './projects.js';

function violationsOf(folder, source, needs = []) {
  const dependencies = Object.fromEntries(needs.map((name) => [name, '^1.0.0']));
  const checkout = directoryWith({
    'package.json': '{ "name": "strided" }',
    'src/index.ts': '',
    [`packages/${folder}/package.json`]: JSON.stringify({
      name: `@strided/${folder}`,
      dependencies,
    }),
    [`packages/${folder}/src/deep/file.ts`]: source,
  });
  return importViolations(checkout);
}

test('a package may import its own files, Node and the listed siblings below it', () => {
  const source = `import '../a.js'; import 'node:os'; import '@strided/layout/internal';
    // import '@strided/cuda';`;
  expect(violationsOf('buffer', source, ['@strided/layout'])).toEqual([]);
});

test.each([
  ['memoryview', "import { Device } from '@strided/cuda';", [], /not below it/],
  ['buffer', "import type { X } from '@strided/dlpack';", [], /not below it/],
  ['dlpack', "export * from '@strided/cai';", [], /not below it/],
  ['cai', "await import('strided');", [], /not below it/],
  ['native', '', ['@strided/layout'], /depends on @strided\/layout/],
  ['buffer', "import '@strided/layout';", [], /does not list/],
  ['buffer', "import '../../../layout/src/index.js';", [], /outside the package/],
  ['layout', "import 'node:util';", [], /browsers/],
  ['adapters', "import '@strided/layout/internal';", ['@strided/layout'], /not public/],
  ['unheard', '', [], /has no layer/],
])('%s is refused `%s` with the dependencies %j', (folder, source, needs, reason) => {
  expect(violationsOf(folder, source, needs)).toEqual([expect.stringMatching(reason)]);
});
