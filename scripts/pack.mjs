// `npm run pack [-- --no-build] [--target=TRIPLE] [directory]`: writes every package's tarball to dist/.
import { readdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { buildAddons } from './lib/addons.mjs';
import { build } from './lib/build.mjs';
import { argumentsOf, root, step } from './lib/run.mjs';

const { values, positionals } = argumentsOf(
  'npm run pack -- [--no-build] [--target=TRIPLE] [directory]',
  { 'no-build': { type: 'boolean' }, target: { type: 'string' } },
  1,
);
const [given] = positionals;
const destination = given ? resolve(process.env.INIT_CWD ?? '', given) : join(root, 'dist');

if (!values['no-build']) {
  build();
  if (values.target) buildAddons(values.target);
}
// This needs the packages that the build installs.
const { packAll } = await import('./lib/tarballs.mjs');

step('Packing');
const tarballs = packAll(destination, values.target).map(({ tarball }) => tarball);
// The command below must not pick up the tarballs of earlier versions.
for (const name of readdirSync(destination)) {
  const path = join(destination, name);
  if (/^strided-(.+-)?\d+\.\d+\.\d+.*\.tgz$/.test(name) && !tarballs.includes(path)) rmSync(path);
}
console.log(tarballs.join('\n'));
console.log(
  `\nInstall them together, in your project:\n  npm install ${join(destination, '*.tgz')}`,
);
