/** Builds the other Node-to-Python bridges under .cache/, against the Python on the PATH. */

import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cached } from '../../scripts/lib/cache.mjs';
import { root, step, succeeds } from '../../scripts/lib/run.mjs';

export const BRIDGES = { pymport: '1.5.1', 'node-calls-python': '1.11.1' };

/** The commit of Strided's first release, which calls through a proxy are held against. */
export const FIRST_RELEASE = 'ac79c75';

/** The folder that has it, once it is built. */
export const firstRelease = join(root, '.cache', 'bridges', FIRST_RELEASE);

function buildFirstRelease(cwd) {
  step(`Building ${FIRST_RELEASE}`);
  const isBuilt =
    succeeds('git', ['archive', `--output=${join(cwd, 'source.tar')}`, FIRST_RELEASE]) &&
    succeeds('tar', ['-xf', 'source.tar'], { cwd }) &&
    succeeds('npm', ['run', 'build'], { cwd });
  if (!isBuilt) throw new Error(`${FIRST_RELEASE} did not build, and is left out`);
}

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
  const builds = Object.keys(BRIDGES).map((name) => [
    folderOf(name),
    (folder) => build(name, folder),
  ]);
  for (const [folder, fill] of [...builds, [firstRelease, buildFirstRelease]]) {
    try {
      cached(folder, fill);
    } catch (error) {
      console.error(error.message);
    }
  }
}
