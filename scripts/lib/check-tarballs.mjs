import { run, step } from './run.mjs';

/** Ends the script unless the packages that `packAll` gave pass publint and attw. */
export function checkTarballs(packed) {
  step('publint');
  for (const { tarball } of packed) run('publint', ['run', tarball, '--strict', '--level=warning']);
  step('attw');
  for (const { manifest, tarball } of packed) {
    // An addon's package holds one binary, and no types.
    if (manifest.exports === undefined) continue;
    // `require()` loads ES modules from Node 20.19, so there is no CommonJS build to check.
    run('attw', [tarball, '--profile=esm-only', '--format=ascii', '--no-definitely-typed']);
  }
}
