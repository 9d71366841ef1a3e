// Ties each PTX file to the source that it was built from, so that no compiler is needed to see it go stale.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The `.cu` files in a folder, each with the name of its PTX. */
export function sourcesIn(kernels) {
  const sources = readdirSync(kernels).filter((file) => file.endsWith('.cu'));
  return sources.map((source) => ({ source, name: source.replace(/cu$/, 'ptx') }));
}

/** The first line of a source's PTX. It covers every header in the folder. */
export function stampOf(kernels, source) {
  const hash = createHash('sha256');
  const headers = readdirSync(kernels).filter((file) => file.endsWith('.cuh'));
  for (const file of [source, ...headers.sort()]) hash.update(readFileSync(join(kernels, file)));
  return `// Built from ${source} and its headers, whose SHA-256 is ${hash.digest('hex')}\n`;
}

/** The names of the PTX files that are missing, or were built from other sources. */
export function stalePtx(kernels) {
  const isCurrent = ({ source, name }) =>
    existsSync(join(kernels, name)) &&
    readFileSync(join(kernels, name), 'utf8').startsWith(stampOf(kernels, source));
  return sourcesIn(kernels)
    .filter((each) => !isCurrent(each))
    .map(({ name }) => name);
}
