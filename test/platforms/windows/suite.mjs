// The tests that run under Wine. The rest of `npm test` is alike on every system, or too slow to run twice.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../../scripts/lib/run.mjs';

function testsOf(name, isChosen = () => true) {
  const all = readdirSync(join(root, 'packages', name, 'test'));
  const files = all.filter((file) => /^[\w-]+(\.windows)?\.test\.ts$/.test(file));
  return files
    .filter((file) => isChosen(file.split('.')[0]))
    .map((file) => `packages/${name}/test/${file}`);
}

const only =
  (...names) =>
  (name) =>
    names.includes(name);
const allBut =
  (...names) =>
  (name) =>
    !names.includes(name);

/** The test files, by what they cover. */
export const SUITE = {
  'views and copies': [...testsOf('buffer'), ...testsOf('memoryview')],
  DLPack: testsOf('dlpack', allBut('header')),
  files: testsOf(
    'files',
    allBut('gguf', 'limits', 'pickle', 'remote', 'remote-faults', 'rows', 'safetensors'),
  ),
  'shared memory': ['test/processes.test.ts'],
  'the command line': ['test/package/convert.test.ts', 'test/package/inspect.test.ts'],
  Python: testsOf('python', only('callbacks', 'export', 'import', 'process', 'start')),
};

/** The scripts that fail by their exit code. */
export const SCENARIOS = [
  'test/lifetime/scenarios/workers.mjs',
  'test/lifetime/scenarios/held-bytes.mjs',
  ...['exit', 'full-pipe', 'workers'].map((name) => `packages/python/test/scenarios/${name}.mjs`),
];
