import type { Options } from 'tsup';

/**
 * The build of one package: ESM with types, one file for each entry.
 *
 * A package that shares code with its siblings keeps all of it in `src/internal.ts`, and its
 * `src/index.ts` re-exports the public names from there. That import stays external, so each class
 * exists once, and a sibling loads one file instead of a graph of chunks.
 */
export function packageBuild(entry: string[] = ['src/index.ts']): Options {
  return {
    entry,
    format: 'esm',
    target: 'es2022',
    dts: true,
    splitting: false,
    removeNodeProtocol: false,
    external: ['./internal.js'],
  };
}
