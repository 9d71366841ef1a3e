/** Builds the other Node-to-Python bridges under .cache/, against the Python on the PATH. */

import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cached } from '../../scripts/lib/cache.mjs';
import { root, step, succeeds } from '../../scripts/lib/run.mjs';

export const BRIDGES = { pymport: '1.5.1', 'node-calls-python': '1.11.1' };

/** The folder whose node_modules has the bridge, once it is built. */
export function folderOf(name) {
  return join(root, '.cache', 'bridges', `${name}-${BRIDGES[name]}-${process.versions.modules}`);
}

function build(name, folder) {
  step(`Building ${name}`);
  writeFileSync(join(folder, 'package.json'), '{}');
  const prefix = dirname(dirname(process.execPath));
  const env = {
    // pymport asks for an older standard than its own dependencies need.
    CXXFLAGS: '-std=c++17',
    npm_config_build_from_source: 'true',
    ...(existsSync(join(prefix, 'include/node')) && { npm_config_nodedir: prefix }),
  };
  const args = [
    'install',
    '--prefix',
    folder,
    '--ignore-scripts=false',
    `${name}@${BRIDGES[name]}`,
  ];
  if (!succeeds('npm', args, { env })) throw new Error(`${name} did not build, and is left out`);
}

/** One that does not build is left out of the run. */
export function installBridges() {
  for (const name of Object.keys(BRIDGES)) {
    try {
      cached(folderOf(name), (folder) => build(name, folder));
    } catch (error) {
      console.error(error.message);
    }
  }
}
