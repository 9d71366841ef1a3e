// `npm run build [-- --target=TRIPLE]`: everything, or else the addons of that target into artifacts/.
import { buildAddons } from './lib/addons.mjs';
import { build, installPackages, requireToolchains } from './lib/build.mjs';
import { argumentsOf } from './lib/run.mjs';

const { target } = argumentsOf('npm run build -- [--target=TRIPLE]', {
  target: { type: 'string' },
}).values;
if (target === undefined) {
  build();
} else {
  requireToolchains();
  installPackages();
  buildAddons(target);
}
