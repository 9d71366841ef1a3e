// `npm start [image]`: sets up what the main job needs, and runs it.
import { join } from 'node:path';
import { root, run, step } from './lib/run.mjs';
import { setUp } from './lib/set-up.mjs';
import { venvPython } from './lib/venv.mjs';

const python = !process.env.STRIDED_PYTHON;
const hasVenv = await setUp('start', { python });
if (python && !hasVenv) console.log('Do that to see the steps with Pillow and NumPy.');
step('Running the main job');
// npm runs scripts in the checkout, but the user's path is relative to where they typed it.
const cwd = process.env.INIT_CWD ?? process.cwd();
run(process.execPath, [join(root, 'examples/main-job/main.mjs'), ...process.argv.slice(2)], {
  cwd,
  env: hasVenv ? { STRIDED_PYTHON: venvPython } : {},
});
