// `npm start [image]`: sets everything up, then runs the main job.
import { join } from 'node:path';
import { build } from './lib/build.mjs';
import { root, run, step } from './lib/run.mjs';
import { prepareVenv, venvPython } from './lib/venv.mjs';

build();
const env = {};
if (!process.env.STRIDED_PYTHON) {
  const problem = prepareVenv('start');
  if (problem === null) env.STRIDED_PYTHON = venvPython;
  else console.log(`\n${problem}, to see the steps with Pillow and NumPy.`);
}
step('Running the main job');
// npm runs scripts in the checkout, but the user's path is relative to where they typed it.
const cwd = process.env.INIT_CWD ?? process.cwd();
run(process.execPath, [join(root, 'examples/main-job/main.mjs'), ...process.argv.slice(2)], {
  cwd,
  env,
});
