/** Paths, and failures of the system. */

import { describe, messageOf, StridedError } from '@strided/layout/internal';
import { quoted, quotedUrl } from '../errors.js';
import { fs, thisProcess, urls, utilities } from './node.js';

/** Whether `value` is a string or a URL, from any realm. */
export function isPath(value: unknown): value is string | URL {
  return typeof value === 'string' || Object.prototype.toString.call(value) === '[object URL]';
}

/** The path as a string. */
export function pathOf(given: unknown): string {
  const refuse = (remedy: string): Error => {
    const shown = isPath(given) ? quotedUrl(String(given)) : describe(given);
    return new StridedError(
      'ERR_ARGUMENT',
      `expected a path or a file: URL, got ${shown}${remedy}`,
    );
  };
  if (!isPath(given) || given === '' || String(given).includes('\0')) throw refuse('');
  if (/^https?:\/\//i.test(String(given)))
    throw refuse(
      '; to read from a server, pass new URL(address) to openTensorsAsync() or loadNpyAsync()',
    );
  if (typeof given === 'string') return given;
  const { fileURLToPath } = urls();
  try {
    return fileURLToPath(given.href);
  } catch (error) {
    throw refuse(` (${messageOf(error)})`);
  }
}

/** Whether this is Windows. */
export const isWindows = (): boolean => thisProcess().platform === 'win32';

/** The path with no links in it. Windows cannot tell that on a RAM disk, or for some files that are in use. */
export function realPath(path: string): string {
  try {
    return fs().realpathSync.native(path);
  } catch (error) {
    if (isWindows()) return fs().realpathSync(path);
    throw error;
  }
}

/** The code of one of Node's errors, such as `ENOENT`. */
export function codeOf(error: unknown): string {
  return (error as { code: string }).code;
}

/** `ERR_IO` for one of Node's errors. Strided's own pass. */
export function ioError(doing: string, path: string, cause: unknown): unknown {
  if (cause instanceof StridedError) return cause;
  // Node's own message has the path in it, unescaped.
  const known = utilities()
    .getSystemErrorMap()
    .get((cause as { errno: number }).errno);
  const reason = known?.join(': ') ?? quoted(messageOf(cause));
  return new StridedError('ERR_IO', `cannot ${doing} ${quoted(path)}: ${reason}`, { cause });
}

/** Runs calls of the system. */
export function attempt<T>(doing: string, path: string, call: () => T): T {
  try {
    return call();
  } catch (cause) {
    throw ioError(doing, path, cause);
  }
}

/** One of Node's callback functions, as a promise. */
export function promised<T = void>(
  start: (done: (error: Error | null, value?: T) => void) => void,
): Promise<T> {
  return new Promise((resolve, reject) =>
    start((error, value) => (error ? reject(error) : resolve(value as T))),
  );
}
