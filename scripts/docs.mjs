// `npm run docs [-- --no-build] [directory]`: builds the manual and the API reference as one site.
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { compile, installPackages } from './lib/build.mjs';
import { argumentsOf, root, run, step } from './lib/run.mjs';

const { values, positionals } = argumentsOf(
  'npm run docs -- [--no-build] [directory]',
  { 'no-build': { type: 'boolean' } },
  1,
);
const [given] = positionals;
const site = given ? resolve(process.env.INIT_CWD ?? '', given) : join(root, 'out/site');

if (!values['no-build']) {
  installPackages();
  compile(['build']);
}
step('typedoc');
run('typedoc', ['--out', site]);
console.log(`\nOpen ${pathToFileURL(join(site, 'index.html'))}`);
