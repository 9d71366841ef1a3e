/**
 * Loads Strided's native addon. Internal: it has no stable API.
 *
 * @module
 */

import type * as Functions from './generated/addon.js';
import { loadAddon, platformOf } from './load.js';
import { loader } from './napi-loader.js';

export { cacheFolder } from './cache.js';
export { type AddonLoader, loadAddon } from './load.js';
export { defaultPython, type PythonChoice, projectRoot, pythonIn } from './python.js';

/** The exports of `crates/napi`. */
export type Addon = typeof Functions;

let addon: Addon | undefined;

/** The addon, loaded on the first call. Throws an error with code `ERR_UNAVAILABLE` if there is none. */
export function native(): Addon {
  addon ??= loadAddon<Addon>(loader);
  return addon;
}

/** This platform as napi-rs names it, such as `linux-x64-gnu`. */
export function platformName(): string {
  return platformOf(loader);
}
