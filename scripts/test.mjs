// `npm test [filter]` and `npm run test:heavy [filter]`: set everything up, then run the tests.
import { fail, run, step } from './lib/run.mjs';
import { setUp } from './lib/set-up.mjs';
import { venvPython } from './lib/venv.mjs';

const isHeavy = process.argv.includes('--heavy');
const filters = process.argv.slice(2).filter((argument) => argument !== '--heavy');

const rustTests = !isHeavy && filters.length === 0;
if (!(await setUp(isHeavy ? 'heavy' : 'test', { rustTests }))) fail('The tests need that Python.');
const env = { STRIDED_PYTHON: venvPython };
if (rustTests) {
  step('Running the Rust tests');
  run('cargo', ['test', '--workspace', '--quiet'], { env });
}
step(isHeavy ? 'Running the heavy tests' : 'Running the TypeScript tests');
const reporters = ['--reporter=default', '--reporter=./test/support/no-skips.ts'];
// A slow test that is asked for by name needs none of the heavy set-up.
const light = ['main', 'javascript', ...(filters.length > 0 ? ['slow'] : [])];
const projects = (isHeavy ? ['heavy', 'slow'] : light).map((name) => `--project=${name}`);
run('vitest', ['run', ...projects, ...reporters, ...filters], { env });
