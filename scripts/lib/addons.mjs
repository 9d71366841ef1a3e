// Builds the addons, for this machine or for another Linux.
import { delimiter, join } from 'node:path';
import { pipPackages } from './cache.mjs';
import { condaEnvironment } from './conda.mjs';
import { rustFor } from './cross-rust.mjs';
import { fail, outputOf, root, run } from './run.mjs';
import { readManifest } from './workspace.mjs';

/** Each package that has an addon, and its crate. */
export const CRATES = { native: 'napi', python: 'python' };

/** Where the addons of other platforms wait for `npm run pack` and `npm run release`. */
export const artifacts = join(root, 'artifacts');

/** The oldest glibc on which a Linux addon loads. */
export const OLDEST_GLIBC = '2.28';

/** This machine's target. */
export function hostTarget() {
  return outputOf('rustc', ['--print=host-tuple']);
}

/** The PATH with Zig, which links for musl, and brings it along. */
function pathWithZig(path = process.env.PATH) {
  const tools = ['cargo-zigbuild==0.23.4', 'ziglang==0.15.2'];
  const folder = pipPackages(join(root, '.cache', tools.join('+').replaceAll('==', '-')), tools);
  return [join(folder, 'bin'), join(folder, 'ziglang'), path].join(delimiter);
}

/** The folder of the oldest glibc for a target, and the GCC that links for it from another machine. */
export function oldGlibcFor(target) {
  const [cpu] = target.split('-');
  const subdir = cpu === 'x86_64' ? 'linux-64' : `linux-${cpu}`;
  const compiler = target === hostTarget() ? [] : [`gcc_impl_${subdir}=14`];
  const prefix = condaEnvironment(`sysroot_${subdir}=${OLDEST_GLIBC}`, ...compiler);
  const system = `${cpu}-conda-linux-gnu`;
  return { sysroot: join(prefix, system, 'sysroot'), gcc: join(prefix, 'bin', `${system}-gcc`) };
}

/** The variables with which cargo builds for another Linux than this machine's. */
export function crossEnvironment(target) {
  const env = rustFor(target);
  if (target.endsWith('-musl')) return { ...env, PATH: pathWithZig(env.PATH) };
  const linker = `CARGO_TARGET_${target.toUpperCase().replaceAll('-', '_')}_LINKER`;
  return { ...env, [linker]: oldGlibcFor(target).gcc };
}

/** An addon needs a glibc as new as the one that it is linked with. The crates' build.rs reads this. */
function hostEnvironment(target) {
  if (!target.endsWith('-linux-gnu') || 'STRIDED_SYSROOT' in process.env) return {};
  try {
    return { STRIDED_SYSROOT: oldGlibcFor(target).sysroot };
  } catch ({ message }) {
    console.warn(
      `No glibc ${OLDEST_GLIBC} from conda-forge, so the addon needs this one: ${message}`,
    );
    return {};
  }
}

/** Builds one package's addon into `outputDir`. */
export function buildAddon(name, target, outputDir, flags = []) {
  const cwd = join(root, 'packages', name);
  const isCross = target !== hostTarget();
  const linuxes = readManifest(cwd).napi.targets.filter((each) => each.includes('-linux-'));
  if (isCross && !(process.platform === 'linux' && linuxes.includes(target)))
    fail(`--target takes this machine's own target, or on Linux one of ${linuxes.join(', ')}.`);
  const env = isCross ? crossEnvironment(target) : hostEnvironment(target);
  const options = ['--platform', '--release', '--no-js', `--target=${target}`, ...flags];
  if (isCross && target.endsWith('-musl')) options.push('--cross-compile');
  const crate = `--manifest-path=../../crates/${CRATES[name]}/Cargo.toml`;
  run('napi', ['build', ...options, crate, `--output-dir=${outputDir}`], { cwd, env });
}

/** Builds both addons into artifacts/. */
export function buildAddons(target) {
  for (const name of Object.keys(CRATES)) buildAddon(name, target, artifacts);
}
