import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { cached } from '../../scripts/lib/cache.mjs';
import { root } from '../support/child.js';
import { NODE_MAJORS, nodeBinary } from '../support/runtimes.js';

/** Installs a package that holds a runtime's binary into `.cache/`, and gives the binary's path. */
function binaryFrom(name, version, path) {
  const directory = cached(join(root, '.cache/runtimes', `${name}-${version}`), (draft) => {
    const flags = ['--prefix', draft, '--ignore-scripts', '--no-save', '--loglevel=error'];
    execFileSync('npm', ['install', ...flags, `${name}@${version}`], { cwd: draft });
  });
  return join(directory, 'node_modules', name, path);
}

const bun = `@oven/bun-linux-${process.arch === 'arm64' ? 'aarch64' : process.arch}`;
const deno = `@deno/linux-${process.arch}-glibc`;

/** By name, a function that gives the start of the command that runs a script. */
export const RUNTIMES = {
  ...Object.fromEntries(
    NODE_MAJORS.map((major) => [`Node.js ${major}`, async () => [await nodeBinary(major)]]),
  ),
  'Bun 1.5': () => [binaryFrom(bun, '1.5.0', 'bin/bun'), '--no-install'],
  'Deno 2.9': () => [binaryFrom(deno, '2.9.6', 'deno'), 'run', '--allow-all', '--cached-only'],
};
