import type { Options } from 'tsup';

/**
 * Undoes two things that esbuild does. It writes a class that refers to itself as
 * `var A = class _A`, and `_A` then shows in stack traces; its `keepNames` would mend that, but at a
 * cost to every closure. And it turns classes and constants into `var`s, which V8 cannot fold.
 */
function restoreDeclarations(code: string): { code: string } {
  let restored = code;
  for (const [, name] of code.matchAll(/^var (\w+) = class _\1\b/gm)) {
    restored = restored.replaceAll(new RegExp(`\\b_${name}\\b`, 'g'), name);
  }
  // Only classes and constants have capitalised names.
  return { code: restored.replaceAll(/^var (?=[A-Z]\w* = )/gm, 'const ') };
}

/** The parts of `@strided/buffer` are one file, and Node takes 0.2 ms to resolve each name for it. */
function joinParts(code: string): { code: string } {
  return { code: code.replaceAll(/(?<=from "@strided\/buffer\/internal)\/\w+/g, '') };
}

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
    plugins: [
      { name: 'declarations', renderChunk: restoreDeclarations },
      { name: 'parts', renderChunk: joinParts },
    ],
  };
}
