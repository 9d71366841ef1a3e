// Puts the built checkout on a Windows machine, as `npm test` would leave it there.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cached, pipPackages } from '../../../scripts/lib/cache.mjs';
import { condaEnvironment } from '../../../scripts/lib/conda.mjs';
import { rustFor } from '../../../scripts/lib/cross-rust.mjs';
import { root } from '../../../scripts/lib/run.mjs';
import { readManifest } from '../../../scripts/lib/workspace.mjs';
import { testAddonPath } from '../../support/c-addon.mjs';
import { quickBuild } from '../../support/quick-build.mjs';
import { MINGW } from './wine.mjs';

export const CHECKOUT = 'D:\\mein Projekt 数据\\strided';

const SCOPE = `${CHECKOUT}\\node_modules\\@strided`;

/** The released target needs Microsoft's linker and libraries. */
const TARGET = 'x86_64-pc-windows-gnu';

/** The packages from npm that the tests import. */
const FROM_NPM = [
  'vitest',
  'fast-check',
  'fflate',
  'minizlib',
  'p-retry',
  'cli-progress',
  'esbuild',
  'sharp',
];

/** Builds both addons, with little optimisation, and puts them where the released ones would be. */
export function putAddons(wine) {
  // napi-rs insists on this file, and with `dyn-symbols` takes nothing from it, as for MSVC.
  const libnode = cached(join(root, '.cache/windows/libnode'), (draft) =>
    writeFileSync(join(draft, 'libnode.dll'), ''),
  );
  const env = { ...process.env, ...rustFor(TARGET), ...quickBuild(), LIBNODE_PATH: libnode };
  const packages = ['--package=strided-napi', '--package=strided-python'];
  const flags = ['--release', `--target=${TARGET}`, '--features=napi/dyn-symbols'];
  execFileSync('cargo', ['build', ...packages, ...flags], { cwd: root, env, stdio: 'pipe' });
  const built = join(env.CARGO_TARGET_DIR ?? join(root, 'target'), TARGET, 'release');
  for (const [crate, file] of [
    ['napi', 'native/strided'],
    ['python', 'python/strided-python'],
  ])
    wine.put(join(built, `strided_${crate}.dll`), SCOPE, `${file}.win32-x64-msvc.node`);
}

/** The working tree, and what is built from it. Wine has no junctions, so the packages move to node_modules. */
export function putFiles(wine) {
  const args = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const files = execFileSync('git', args, { cwd: root, encoding: 'utf8' }).split('\0');
  for (const path of [...files, 'lib']) {
    const isManifest = /^packages\/\w+\/package\.json$/.test(path);
    if (path && !isManifest && existsSync(join(root, path)))
      wine.put(join(root, path), CHECKOUT, path);
  }
  for (const name of readdirSync(join(root, 'packages'))) {
    for (const part of ['package.json', 'dist'])
      wine.put(join(root, 'packages', name, part), SCOPE, name, part);
  }
}

function putPackages(wine) {
  const cwd = wine.path(CHECKOUT);
  const pinned = FROM_NPM.map(
    (name) => `${name}@${readManifest(join(root, 'node_modules', name)).version}`,
  );
  const flags = ['--os=win32', '--cpu=x64', '--ignore-scripts', '--prefer-offline', '--no-save'];
  mkdirSync(cwd, { recursive: true });
  execFileSync('npm', ['install', '--prefix', cwd, ...flags, ...pinned], { cwd, stdio: 'pipe' });
}

/** Installs conda-forge's Python, and makes a virtual environment. Gives that one's executable. */
export async function putPython(wine, version, venv) {
  const home = `C:\\Program Files\\Pythön ${version}`;
  if (!existsSync(wine.path(home))) {
    wine.put(realpathSync(condaEnvironment('--platform=win-64', `python=${version}`)), home);
    // It has pip in `lib`, which Wine would take for `Lib`.
    rmSync(wine.path(home, 'lib'), { recursive: true, force: true });
  }
  await wine.outputOf(`${home}\\python.exe`, ['-m', 'venv', '--without-pip', venv]);
  return `${venv}\\Scripts\\python.exe`;
}

/** Gives a virtual environment these wheels. */
export function putWheels(wine, version, venv, name, requirements) {
  const flags = [
    '--no-compile',
    '--only-binary=:all:',
    '--platform=win_amd64',
    `--python-version=${version}`,
  ];
  wine.put(
    pipPackages(join(root, '.cache/windows', name), requirements, flags),
    venv,
    'Lib/site-packages',
  );
}

export async function putCheckout(wine) {
  putPackages(wine);
  putFiles(wine);
  putAddons(wine);
  const machine = { platform: 'win32', prefix: MINGW, checkout: wine.path(CHECKOUT) };
  for (const experimental of [false, true]) testAddonPath({ experimental, machine });
  await putPython(wine, '3.11', `${CHECKOUT}\\.venv`);
  putWheels(wine, '3.11', `${CHECKOUT}\\.venv`, 'test', [
    '-r',
    join(root, 'python/requirements-test.txt'),
  ]);
}
