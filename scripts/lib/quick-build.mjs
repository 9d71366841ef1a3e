// The least that a fresh clone needs: addons in which only the kernels are optimised, and for
// `npm start` a few npm packages and no type declarations.
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { CRATES, hostTarget } from './addons.mjs';
import { root, run } from './run.mjs';
import { unlessDone } from './stamp.mjs';
import { readManifest, workspacePackages, writeManifest } from './workspace.mjs';

const modules = join(root, 'node_modules');
const target = resolve(root, process.env.CARGO_TARGET_DIR ?? 'target');

/** Whether the addons have been built in full here. They are then kept up to date, and never replaced by quick ones. */
export function hasFullAddons() {
  return existsSync(join(target, hostTarget(), 'release'));
}

/** Builds both addons, which needs no npm package. */
export function buildQuickAddons() {
  const crates = Object.values(CRATES).map((crate) => `--package=strided-${crate}`);
  run('cargo', ['build', '--profile=quick', ...crates]);
}

/** Puts them where the loader looks. */
export async function placeQuickAddons() {
  const { parseTriple } = await import('@napi-rs/cli');
  const platform = parseTriple(hostTarget()).platformArchABI;
  for (const [name, crate] of Object.entries(CRATES)) {
    const libraries = { win32: `strided_${crate}.dll`, darwin: `libstrided_${crate}.dylib` };
    const folder = join(root, 'packages', name);
    const addon = join(folder, `${readManifest(folder).napi.binaryName}.${platform}.node`);
    // A program that is running may have the old file mapped.
    rmSync(addon, { force: true });
    cpSync(join(target, 'quick', libraries[process.platform] ?? `libstrided_${crate}.so`), addon);
  }
}

/** What builds the packages, and what the main job imports. */
const TOOLS = ['@napi-rs/cli', 'sharp', 'tsup', 'typescript'];

/** Installs those and the packages' own dependencies, at the lockfile's versions. */
function installFewPackages() {
  const packages = workspacePackages();
  const { devDependencies } = readManifest(root);
  const wanted = [
    ...TOOLS.map((name) => [name, devDependencies[name]]),
    ...packages.flatMap(({ manifest }) => Object.entries(manifest.dependencies ?? {})),
  ];
  const dependencies = Object.fromEntries(wanted.filter(([name]) => !name.startsWith('@strided/')));
  // npm cannot install a part of a project, so this is a project of only that part.
  const cwd = join(root, '.cache/few-packages');
  rmSync(cwd, { recursive: true, force: true });
  mkdirSync(cwd, { recursive: true });
  writeManifest(cwd, { dependencies });
  cpSync(join(root, 'package-lock.json'), join(cwd, 'package-lock.json'));
  const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  run('npm', ['install', '--prefix', cwd, ...flags], { cwd });
  rmSync(modules, { recursive: true, force: true });
  renameSync(join(cwd, 'node_modules'), modules);
  rmSync(join(modules, '.package-lock.json'), { force: true });
  for (const { directory, manifest } of packages.filter(({ directory }) => directory !== root)) {
    const link = join(modules, manifest.name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(relative(dirname(link), directory), link, 'junction');
  }
  return true;
}

/** Whether npm's packages are missing, or are only those of an earlier `npm start`. */
export function lacksPackages() {
  return !existsSync(join(modules, 'turbo'));
}

/** Builds the packages' JavaScript, with no type declarations, unless no source has changed. */
export function buildScriptsOnly() {
  unlessDone('node_modules/.strided-few', ['package-lock.json'], installFewPackages);
  const folders = workspacePackages().map(({ directory }) => directory);
  const sources = folders.flatMap((folder) =>
    readdirSync(join(folder, 'src'), { recursive: true })
      .filter((name) => /\.(ts|py)$/.test(name))
      .map((name) => relative(root, join(folder, 'src', name))),
  );
  // The stamp cannot lie among the outputs, which are published, so it would outlive their deletion.
  const stamp = 'node_modules/.strided-scripts';
  if (!existsSync(join(root, 'lib/index.js'))) rmSync(join(root, stamp), { force: true });
  unlessDone(stamp, sources.sort(), () => {
    for (const cwd of folders) run('tsup', ['--no-dts', '--silent'], { cwd });
    return true;
  });
}
