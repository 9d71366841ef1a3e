import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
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
  return { code: code.replaceAll(/(?<="@strided\/buffer\/internal)\/\w+/g, '') };
}

/** On Node 20, `@vercel/nft` takes the CommonJS build for a `require`, and Node itself the ES module. */
function nameEsModule(code: string, { path }: { path: string }): { code: string } | undefined {
  if (!path.endsWith('.cjs')) return undefined;
  const twin = `./${basename(path, '.cjs')}.js`;
  return { code: `${code}function neverRun() {\n  require.resolve("${twin}");\n}\n` };
}

/** An export condition that has its own build, and the suffixes of the files that stand in there. */
const VARIANTS = { browser: ['browser', 'bundled'], bundled: ['bundled'] };

export type Plugin = NonNullable<Options['esbuildPlugins']>[number];

/** Takes `NAME.SUFFIX.ts` in place of `NAME.ts`, where there is one. */
function standIns(suffixes: string[]): Plugin {
  return {
    name: 'stand-ins',
    setup: (build) =>
      build.onResolve({ filter: /^\.|^src\// }, ({ path, resolveDir }) => {
        const named = (suffix: string) => join(resolveDir, path.replace(/[jt]s$/, `${suffix}.ts`));
        const found = /\.[jt]s$/.test(path) && suffixes.map(named).find(existsSync);
        return found ? { path: found } : undefined;
      }),
  };
}

/** A package's `index` takes its names from the `internal` of its own build. */
function ownInternal(extension: string): Plugin {
  return {
    name: 'own-internal',
    setup: (build) =>
      build.onResolve({ filter: /^\.\/internal\.js$/ }, () => ({
        path: `./internal${extension}`,
        external: true,
      })),
  };
}

/**
 * The builds of one package, with one file for each entry: ESM with types, CommonJS for loaders that
 * cannot `require` ESM, and each of `variants`.
 *
 * A package that shares code with its siblings keeps all of it in `src/internal.ts`, and its
 * `src/index.ts` re-exports the public names from there. That import stays external, so each class
 * exists once, and a sibling loads one file instead of a graph of chunks.
 */
export function packageBuilds(
  own: Options = {},
  variants: (keyof typeof VARIANTS)[] = [],
): [Options, ...Options[]] {
  const build = (extension: string, suffixes: string[] = []): Options => ({
    entry: ['src/index.ts'],
    format: 'esm',
    target: 'es2022',
    splitting: false,
    removeNodeProtocol: false,
    outExtension: () => ({ js: extension }),
    plugins: [
      { name: 'declarations', renderChunk: restoreDeclarations },
      { name: 'parts', renderChunk: joinParts },
      { name: 'es-module', renderChunk: nameEsModule },
    ],
    ...own,
    esbuildPlugins: [...(own.esbuildPlugins ?? []), ownInternal(extension), standIns(suffixes)],
    dts: false,
  });
  return [
    { ...build('.js'), dts: own.dts ?? true },
    {
      ...build('.cjs', VARIANTS.bundled),
      format: 'cjs',
      define: { 'import.meta.url': '__filename' },
    },
    ...variants.map((name) => build(`.${name}.js`, VARIANTS[name])),
  ];
}
