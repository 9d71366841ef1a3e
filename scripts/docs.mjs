// `npm run docs`: writes the API reference to out/api/.
import { build } from './lib/build.mjs';
import { run, step } from './lib/run.mjs';

build();
step('typedoc');
run('typedoc', []);
