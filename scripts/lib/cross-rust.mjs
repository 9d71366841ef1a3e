// A Rust for other targets than this machine's.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { condaEnvironment } from './conda.mjs';
import { outputOf, root, run, step } from './run.mjs';
import { readManifest } from './workspace.mjs';

/** The version of conda-forge's Rust that stands in where the user's lacks a target. */
const CROSS_RUST = '1.94';

/** The released targets that are not Linux. */
const OTHER_SYSTEMS = readManifest(join(root, 'packages/native')).napi.targets.filter(
  (target) => !target.includes('-linux-'),
);

/** The variables with which cargo compiles for these targets: none if `rustup target add` has been run. */
export function rustFor(...targets) {
  const libraryOf = (target) => outputOf('rustc', ['--print=target-libdir', `--target=${target}`]);
  if (targets.every((target) => existsSync(libraryOf(target)))) return {};
  const libraries = ['aarch64-unknown-linux-gnu', ...OTHER_SYSTEMS].map(
    (each) => `rust-std-${each}`,
  );
  const prefix = condaEnvironment(
    ...['rust', 'rust-src', ...libraries].map((name) => `${name}=${CROSS_RUST}`),
  );
  // conda-forge has no standard library for musl or MinGW, so that is built from its source.
  const hasLibraries = targets.every((target) => existsSync(join(prefix, 'lib/rustlib', target)));
  return {
    PATH: `${join(prefix, 'bin')}${delimiter}${process.env.PATH}`,
    RUSTC: join(prefix, 'bin/rustc'),
    CARGO_TARGET_DIR: join(root, 'target/cross'),
    ...(!hasLibraries && { RUSTC_BOOTSTRAP: '1', CARGO_UNSTABLE_BUILD_STD: 'std,panic_unwind' }),
  };
}

/** Ends the script unless clippy passes the code of macOS and Windows, with its tests. Nothing is linked. */
export function lintOtherSystems() {
  step(`clippy for ${OTHER_SYSTEMS.join(', ')}`);
  const targets = OTHER_SYSTEMS.map((target) => `--target=${target}`);
  // That clippy crashes on the copy crate, which has no code for one system. It is only type-checked.
  const crates = ['--workspace', '--exclude=strided-copy', '--no-deps'];
  const args = ['clippy', ...crates, '--all-targets', '--locked', ...targets];
  run('cargo', [...args, '--', '-D', 'warnings'], { env: rustFor(...OTHER_SYSTEMS) });
}
