let platform: string | undefined;

/** Whether this process runs on musl. The system's `ldd` may be another C library's. */
function isMusl(): boolean {
  try {
    const maps = process.getBuiltinModule('node:fs').readFileSync('/proc/self/maps', 'latin1');
    // Its one file has either name. glibc's has a version in its own.
    return /\/ld-musl-|\/libc\.so$/m.test(maps);
  } catch {
    const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
    return header.glibcVersionRuntime === undefined;
  }
}

function abiSuffix(): string {
  if (process.platform === 'linux') return isMusl() ? '-musl' : '-gnu';
  return process.platform === 'win32' ? '-msvc' : '';
}

/** This platform as napi-rs names it, such as `linux-x64-gnu`. */
export function platformName(): string {
  platform ??= `${process.platform}-${process.arch}${abiSuffix()}`;
  return platform;
}

/** The packages through which a program comes to have one with an addon. */
const DEPENDENTS = ['strided', '@strided/memoryview', '@strided/buffer'];

/**
 * The manifests of `packageName`, as seen from `from` and from those that depend on it. In a bundle
 * `from` is outside the package, and pnpm hides from it all but the program's own dependencies.
 */
function* manifestsOf(
  packageName: string,
  from: string,
  dependents = DEPENDENTS,
): Generator<string> {
  const { resolve } = process.getBuiltinModule('node:module').createRequire(from);
  for (const name of [packageName, ...dependents]) {
    let manifest: string;
    try {
      manifest = resolve(`${name}/package.json`);
    } catch {
      continue;
    }
    if (name === packageName) yield manifest;
    else yield* manifestsOf(packageName, manifest, dependents.slice(dependents.indexOf(name) + 1));
  }
}

/** Each file or package that may be the addon, and the module from which to ask for it. */
function* placesOf(packageName: string, file: string, from: string): Generator<[string, string]> {
  const platformPackage = `${packageName}-${platformName()}`;
  yield [`./${file}`, from];
  yield [`../${file}`, from];
  yield [platformPackage, from];
  for (const manifest of manifestsOf(packageName, from)) {
    yield [`./${file}`, manifest];
    yield [platformPackage, manifest];
  }
}

/**
 * Loads an addon: a file beside a bundle, a local build in the package's root, or else its package
 * for this platform.
 *
 * @param url - The caller's `import.meta.url`, which a CommonJS bundle leaves undefined.
 * @throws An error with code `ERR_UNAVAILABLE` that gives the reason and the remedy.
 */
export function loadAddon<T>(packageName: string, binaryName: string, url: string | undefined): T {
  const { createRequire } = process.getBuiltinModule('node:module');
  const file = `${binaryName}.${platformName()}.node`;
  let cause: Error | undefined;
  for (const [name, from] of placesOf(packageName, file, url ?? __filename)) {
    try {
      return createRequire(from)(name) as T;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'MODULE_NOT_FOUND') cause ??= error as Error;
    }
  }
  const problem = cause ? `did not load (${cause.message})` : 'is not installed';
  const message =
    `the addon of ${packageName} for ${platformName()} ${problem}; install ` +
    `${packageName}-${platformName()} (an optional dependency, which --omit=optional leaves out), ` +
    `put its ${file} beside your bundle, or build it from a checkout with Rust and \`npm run build\``;
  throw Object.assign(new Error(message, { cause }), { code: 'ERR_UNAVAILABLE' });
}
