import { expect, test } from 'vitest';
import { importViolations } from '../../scripts/lib/imports.mjs';
import { directoryWith } from './projects.js';

function violationsAmong(folder, files, needs = []) {
  const dependencies = Object.fromEntries(needs.map((name) => [name, '^1.0.0']));
  const checkout = directoryWith({
    'package.json': '{ "name": "strided" }',
    'src/index.ts': '',
    [`packages/${folder}/package.json`]: JSON.stringify({
      name: `@strided/${folder}`,
      dependencies,
    }),
    ...Object.fromEntries(
      Object.entries(files).map(([path, source]) => [`packages/${folder}/src/${path}`, source]),
    ),
  });
  return importViolations(checkout);
}

const violationsOf = (folder, source, needs) =>
  violationsAmong(folder, { 'transfer/file.ts': source }, needs);

test('a package may import its own files, Node and the listed siblings below it', () => {
  const source = `import './a.js'; import '../memory/index.js'; import 'node:os'; import '@strided/layout/internal';
    import '../../include/own.h'; // import '@strided/cuda';`;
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
  ['buffer', "import '../../../cuda/include/other.h';", [], /outside the package/],
  ['layout', "import 'node:util';", [], /browsers/],
  ['adapters', "import '@strided/layout/internal';", ['@strided/layout'], /not public/],
  ['buffer', "import type { X } from '../exchange/index.js';", [], /not below it/],
  ['buffer', "import '../index.js';", [], /not below it/],
  ['buffer', "import '../memory/storage.js';", [], /private to memory/],
  ['buffer', "import '@strided/native';", ['@strided/native'], /only the back end/],
  ['cai', "import '@strided/buffer/internal';", ['@strided/buffer'], /name a part/],
  ['unheard', '', [], /has no layer/],
])('%s is refused `%s` with the dependencies %j', (folder, source, needs, reason) => {
  expect(violationsOf(folder, source, needs)).toEqual([expect.stringMatching(reason)]);
});

test.each([
  ['values', "import { a } from '../a.js';"],
  ['types alone', "import type { A } from '../a.js';"],
  ['a re-export', "export type { A } from '../a.js';"],
  ['an inline type', "type A = import('../a.js').A;"],
])('a cycle that closes by %s is refused', (_, closing) => {
  const files = { 'a.ts': "import './b.js';", 'b.ts': "import './in/c.js';", 'in/c.ts': closing };
  const cycle = /cycle: \S+a\.ts -> \S+b\.ts -> \S+c\.ts -> \S+a\.ts$/;
  expect(violationsAmong('cai', files)).toEqual([expect.stringMatching(cycle)]);
});

test('two ways to one file are no cycle', () => {
  const files = {
    'a.ts': "import './b.js'; import './c.js';",
    'b.ts': "import './c.js';",
    'c.ts': '',
  };
  expect(violationsAmong('cai', files)).toEqual([]);
});
