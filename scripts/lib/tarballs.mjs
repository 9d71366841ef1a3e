import { cpSync, mkdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { hostTarget } from './addons.mjs';
import { fail, run } from './run.mjs';
import { prePublish, releasedAddons, stage } from './staging.mjs';
import { readManifest } from './workspace.mjs';

/** Packs what is built into `destination`, for one target. Gives each `{ manifest, tarball }`. */
export function packAll(destination, target = hostTarget()) {
  const addons = releasedAddons().filter((addon) => addon.target === target);
  const missing = addons.find(({ path }) => path === undefined);
  if (missing) fail(`${missing.file} is missing; run \`npm run build -- --target ${target}\`.`);
  const staged = stage(addons);
  prePublish(staged, ['--skip-optional-publish']);
  const { workspace: cwd } = staged;
  const folders = staged.packages.flatMap(({ directory, addonFolders }) => [
    ...addonFolders,
    directory,
  ]);
  // `npm run release --dry-run` leaves that setting in the environment.
  const flags = ['--dry-run=false', '--loglevel=error', '--pack-destination=.'];
  const paths = folders.map((folder) => `./${relative(cwd, folder)}`);
  run('npm', ['pack', ...flags, ...paths], { cwd, stdio: ['ignore', 'ignore', 'inherit'] });
  mkdirSync(destination, { recursive: true });
  return folders.map(readManifest).map((manifest) => {
    const file = `${manifest.name.replace('@', '').replace('/', '-')}-${manifest.version}.tgz`;
    cpSync(join(cwd, file), join(destination, file));
    return { manifest, tarball: join(destination, file) };
  });
}
