const ABI_SUFFIXES: Partial<Record<NodeJS.Platform, string>> = { linux: '-gnu', win32: '-msvc' };

/** This platform as napi-rs names it, such as `linux-x64-gnu`. */
export function platformName(): string {
  return `${process.platform}-${process.arch}${ABI_SUFFIXES[process.platform] ?? ''}`;
}

/**
 * Loads an addon: a local build in the package's root, or else its package for this platform.
 *
 * @param from - The URL of a module one folder below the package's root.
 * @throws An error with code `ERR_UNAVAILABLE` that gives the reason and the remedy.
 */
export function loadAddon<T>(packageName: string, binaryName: string, from: string): T {
  const platform = platformName();
  const platformPackage = `${packageName}-${platform}`;
  const require = process.getBuiltinModule('node:module').createRequire(from);
  let cause: Error | undefined;
  // No package is released for musl, but a build made there is named for it.
  const builds = new Set([platform, platform.replace('-gnu', '-musl')]);
  const local = [...builds].map((build) => `../${binaryName}.${build}.node`);
  for (const candidate of [...local, platformPackage]) {
    try {
      return require(candidate) as T;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'MODULE_NOT_FOUND') cause ??= error as Error;
    }
  }
  const problem = cause ? `did not load (${cause.message})` : 'is not installed';
  const message =
    `the addon of ${packageName} for ${platform} ${problem}; install ${platformPackage} (an ` +
    'optional dependency, which --omit=optional leaves out), or build it from a checkout with ' +
    'Rust and `npm run build`';
  throw Object.assign(new Error(message, { cause }), { code: 'ERR_UNAVAILABLE' });
}
