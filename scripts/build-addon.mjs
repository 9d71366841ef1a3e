// The `build:addon` task of a package, which turbo runs in the package's folder.
import { basename } from 'node:path';
import { buildAddon, hostTarget } from './lib/addons.mjs';

buildAddon(basename(process.cwd()), hostTarget(), '.', ['--no-dts-header', '--dts=addon.d.ts']);
