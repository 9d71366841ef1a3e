/** Runs the loader that napi-rs generates. It picks the platform's file, and this says where to ask for it. */

declare const __webpack_require__: unknown;
declare const __non_webpack_require__: NodeJS.Require;

/** What the build writes for a package that has an addon. */
export interface AddonLoader {
  /** Of the package. */
  name: string;
  /** How the addon's file name starts. */
  file: string;
  /** The packages through which a program may have this one, outermost first. */
  dependents: string[];
  /** Those for which an addon is released. */
  platforms: string[];
  /** The package's `import.meta.url`. A CommonJS bundle has none, and webpack's is the build machine's. */
  url(): string | undefined;
  /** Gives the addon, which it asks of `require` as a file in that module's folder, and then as a package. */
  run(require: (id: string) => unknown): unknown;
}

function requireFrom(file: string): NodeJS.Require {
  return process.getBuiltinModule('node:module').createRequire(file);
}

/**
 * The `require` of the package's root, as `outer` sees that, or else a dependent does. A bundle is outside
 * the package, and pnpm hides from it all but the program's own dependencies.
 */
function* rootsOf(
  name: string,
  dependents: string[],
  outer: NodeJS.Require,
): Generator<NodeJS.Require> {
  for (const [index, each] of [name, ...dependents].entries()) {
    let inner: NodeJS.Require;
    try {
      inner = requireFrom(outer.resolve(`${each}/package.json`));
    } catch {
      continue;
    }
    if (index === 0) yield inner;
    else yield* rootsOf(name, dependents.slice(index), inner);
  }
}

function* placesOf({ name, dependents, url }: AddonLoader): Generator<NodeJS.Require> {
  const own =
    typeof __webpack_require__ === 'function'
      ? __non_webpack_require__
      : requireFrom(url() ?? __filename);
  yield own;
  yield* rootsOf(name, dependents, own);
}

/** The platform whose file the loader asks for last. On macOS it asks for a universal one first. */
export function platformOf({ run }: AddonLoader): string {
  let platform = `${process.platform}-${process.arch}`;
  try {
    run((id) => {
      platform = /([^.]+)\.node$/.exec(id)?.[1] ?? platform;
      const builtIn = process.getBuiltinModule(id);
      if (builtIn === undefined) throw new Error('only its name is wanted');
      return builtIn;
    });
  } catch {
    // It was given no addon.
  }
  return platform;
}

function unavailable(loader: AddonLoader, cause: Error | undefined): Error {
  const [{ name, file, platforms }, platform] = [loader, platformOf(loader)];
  const problem = cause ? `did not load (${cause.message})` : 'is not installed';
  const remedy = platforms.includes(platform)
    ? `install ${name}-${platform} (an optional dependency, which --omit=optional leaves out) ` +
      `in the node_modules that you deploy, or put its ${file}.${platform}.node beside your bundle`
    : 'none is released for this platform, so install Strided from git, which builds it with Rust';
  const message = `the addon of ${name} for ${platform} ${problem}; ${remedy}`;
  return Object.assign(new Error(message, { cause }), { code: 'ERR_UNAVAILABLE' });
}

/**
 * Loads an addon: a file beside a bundle, its package for this platform, or a build in the package's root.
 *
 * @throws An error with code `ERR_UNAVAILABLE` that gives the reason and the remedy.
 */
export function loadAddon<T>(loader: AddonLoader): T {
  let cause: Error | undefined;
  for (const place of placesOf(loader)) {
    try {
      return loader.run((id) => {
        try {
          return place(id);
        } catch (error) {
          if ((error as NodeJS.ErrnoException).code !== 'MODULE_NOT_FOUND')
            cause ??= error as Error;
          throw error;
        }
      }) as T;
    } catch {
      // Its own message blames npm, whatever the cause.
    }
  }
  throw unavailable(loader, cause);
}
