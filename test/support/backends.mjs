// Both back ends in one process: the checkout's Strided, and a second copy, as a browser gets it.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import * as withAddon from 'strided';

const resolveDir = fileURLToPath(new URL('../..', import.meta.url));

/** The text of one ES module for browsers, bundled from `contents` with no setting but `options`. */
export async function browserBundle(contents, options) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir },
    bundle: true,
    format: 'esm',
    write: false,
    ...options,
  });
  return outputFiles[0].text;
}

const source = await browserBundle("export * from 'strided'", {
  format: 'iife',
  globalName: 'all',
});

/** A new copy without the addon, in which `WebAssembly` is this. */
export function copyWith(webAssembly) {
  return new Function('WebAssembly', `${source}; return all;`)(webAssembly);
}

export const withoutAddon = copyWith(WebAssembly);

/** It has only the JavaScript loops. */
export const withoutWebAssembly = copyWith(undefined);

/** Pairs of a name and the package. */
export const BACKENDS = [
  ['the addon', withAddon],
  ['JavaScript', withoutAddon],
];
