// `npm run start:browser [-- --no-build] [Vite's options]`: serves the example, which needs no Rust.
import { compile, installPackages } from './lib/build.mjs';
import { run } from './lib/run.mjs';

const args = process.argv.slice(2);
if (!args.includes('--no-build')) {
  installPackages();
  compile(['build', 'build:root']);
}
run('vite', ['examples/browser', ...args.filter((argument) => argument !== '--no-build')]);
