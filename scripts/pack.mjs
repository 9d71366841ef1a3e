// `npm run pack [-- --no-build] [directory]`: writes every package's tarball to dist/.
import { readdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from './lib/build.mjs';
import { fail, root, step } from './lib/run.mjs';

const args = process.argv.slice(2);
const [given, ...extra] = args.filter((argument) => argument !== '--no-build');
if (given?.startsWith('-') || extra.length > 0)
  fail('Usage: npm run pack -- [--no-build] [directory]');
const destination = given ? resolve(process.env.INIT_CWD ?? '', given) : join(root, 'dist');

if (!args.includes('--no-build')) build();
// This needs the packages that the build installs.
const { packAll } = await import('./lib/tarballs.mjs');

step('Packing');
const tarballs = packAll(destination).map(({ tarball }) => tarball);
// The command below must not pick up the tarballs of earlier versions.
for (const name of readdirSync(destination)) {
  const path = join(destination, name);
  if (/^strided-(.+-)?\d+\.\d+\.\d+.*\.tgz$/.test(name) && !tarballs.includes(path)) rmSync(path);
}
console.log(tarballs.join('\n'));
console.log(
  `\nInstall them together, in your project:\n  npm install ${join(destination, '*.tgz')}`,
);
