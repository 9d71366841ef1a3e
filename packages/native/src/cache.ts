/** The folder in which Strided keeps one kind of thing that it can make or fetch again. */
export function cacheFolder(kind: string): string {
  const { STRIDED_CACHE_DIR, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  const { join, resolve } = process.getBuiltinModule('node:path');
  const caches = (): string =>
    XDG_CACHE_HOME || LOCALAPPDATA || join(process.getBuiltinModule('node:os').homedir(), '.cache');
  return resolve(STRIDED_CACHE_DIR || join(caches(), 'strided'), kind);
}
