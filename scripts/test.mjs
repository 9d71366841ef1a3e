// `npm test [filter]` and `npm run test:heavy [filter]`: set everything up, then run the tests.
import { build } from './lib/build.mjs';
import { run, step } from './lib/run.mjs';
import { requireVenv } from './lib/venv.mjs';

const isHeavy = process.argv.includes('--heavy');
const filters = process.argv.slice(2).filter((argument) => argument !== '--heavy');

build();
const env = requireVenv(isHeavy ? 'heavy' : 'test');
if (!isHeavy && filters.length === 0) {
  step('Running the Rust tests');
  run('cargo', ['test', '--workspace'], { env });
}
step(isHeavy ? 'Running the heavy tests' : 'Running the TypeScript tests');
const reporters = ['--reporter=default', '--reporter=./test/support/no-skips.ts'];
const projects = (isHeavy ? ['heavy'] : ['main', 'javascript']).map((name) => `--project=${name}`);
run('vitest', ['run', ...projects, ...reporters, ...filters], { env });
