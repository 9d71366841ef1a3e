import { run, step } from './run.mjs';

/** Ends the script unless the packages that `packAll` gave pass publint and attw. */
export function checkTarballs(packed) {
  step('publint');
  for (const { tarball } of packed) run('publint', ['run', tarball, '--strict', '--level=warning']);
  step('attw');
  for (const { manifest, tarball } of packed) {
    // An addon's package holds one binary, and no types.
    if (manifest.exports === undefined) continue;
    // Node's `require()` gets the ES modules, so those are rightly its types too.
    const rules = [
      '--profile=esm-only',
      '--ignore-rules=false-esm',
      '--exclude-entrypoints=late.cjs',
    ];
    run('attw', [tarball, ...rules, '--format=ascii', '--no-definitely-typed']);
  }
}
