import { join } from 'node:path';
import { npmPackage } from '../../scripts/lib/cache.mjs';
import { NODE_MAJORS, nodeBinary } from '../support/runtimes.js';

const binaryFrom = (name, version, path) => join(npmPackage(name, version), path);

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
