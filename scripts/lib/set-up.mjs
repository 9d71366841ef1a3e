// Sets a clone up for `npm start` or the tests. The parts run at once, and each prints one line.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { requireToolchains } from './build.mjs';
import { hasFullAddons, lacksPackages, placeQuickAddons } from './quick-build.mjs';
import { fail, root, step } from './run.mjs';

const TITLES = {
  javascript: 'npm packages and JavaScript',
  everything: 'npm packages, JavaScript and the addons',
  addons: 'The addons',
  rustTests: 'The Rust tests',
  python: "Python's packages, in .venv",
};

/** Tells whether the part succeeded. Only one that fails shows what it printed. */
function runPart(part, command) {
  const start = performance.now();
  const args = [join(root, 'scripts/set-up-part.mjs'), part, command];
  return new Promise((resolve) => {
    execFile(process.execPath, args, { maxBuffer: 2 ** 28 }, (error, stdout, stderr) => {
      const seconds = Math.round((performance.now() - start) / 1000);
      console.log(`    ${TITLES[part]}: ${error ? 'failed' : `ready in ${seconds} s`}`);
      if (error) console.error(`${stdout}${stderr}`);
      resolve(error === null);
    });
  });
}

/**
 * `command` is `start`, `test` or `heavy`. The last packs the addons, so it needs them built in full.
 * Tells whether `.venv` is ready, since `npm start` can do without; any other failure ends the script.
 */
export async function setUp(command, { python = true, rustTests = false } = {}) {
  requireToolchains();
  const isFull = command === 'heavy' || hasFullAddons();
  const parts = isFull ? ['everything'] : ['javascript', 'addons'];
  if (rustTests) parts.push('rustTests');
  const wait = command === 'start' ? 'a minute or two' : 'a few minutes';
  step(`Setting up${lacksPackages() ? `, which takes ${wait} the first time` : ''}`);
  const [hasVenv, ...built] = await Promise.all([
    python && runPart('python', command),
    ...parts.map((part) => runPart(part, command)),
  ]);
  if (built.includes(false)) fail('The set-up failed; the output above says why.');
  if (!isFull) await placeQuickAddons();
  return hasVenv;
}
