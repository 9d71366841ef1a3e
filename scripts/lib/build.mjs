import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fail, isAtLeast, outputOf, root, run, step, succeeds } from './run.mjs';
import { unlessDone } from './stamp.mjs';

/** Such as `1.88`. */
export const OLDEST_RUST = /^rust-version = "(.+)"/m.exec(
  readFileSync(join(root, 'Cargo.toml'), 'utf8'),
)[1];

/** Ends the script unless Node, Rust and a linker are there. */
export function requireToolchains() {
  if (!isAtLeast(process.version, 20, 19)) {
    fail(`Install Node.js 20.19 or later from https://nodejs.org (this is ${process.version}).`);
  }
  if (!isAtLeast(outputOf('cargo', ['--version']), ...OLDEST_RUST.split('.').map(Number))) {
    fail(`Install Rust ${OLDEST_RUST} or later from https://rustup.rs, to build the addons.`);
  }
  if (process.platform !== 'win32' && outputOf('cc', ['--version']) === null) {
    fail(
      'Install a C compiler (build-essential, or the Xcode command line tools), for Rust to link with.',
    );
  }
}

/** Installs the npm packages, unless they are there. No package needs its install script. */
export function installPackages() {
  const installed = unlessDone('node_modules/.strided-installed', ['package-lock.json'], () => {
    step('Installing npm packages');
    return succeeds('npm', [
      'install',
      '--ignore-scripts',
      '--include=dev',
      '--no-save',
      '--loglevel=error',
    ]);
  });
  if (!installed) fail('npm could not install the packages; its output above says why.');
}

/** Builds the packages and the addons; turbo skips what has not changed. */
export function compile(tasks = ['build', 'build:root', 'build:addon']) {
  step('Building (a few minutes the first time)');
  run('turbo', ['run', ...tasks, '--output-logs=new-only', '--no-update-notifier']);
}

/** Everything that a fresh clone needs before its code can run. */
export function build() {
  requireToolchains();
  installPackages();
  compile();
}
