/**
 * Loads Strided's native addon. Internal: it has no stable API.
 *
 * @module
 */

import type * as Functions from './generated/addon.js';
import { loadAddon } from './load.js';

export { loadAddon, platformName } from './load.js';
export { defaultPython } from './python.js';

/** The exports of `crates/napi`. */
export type Addon = typeof Functions;

let addon: Addon | undefined;

/** The addon, loaded on the first call. Throws an error with code `ERR_UNAVAILABLE` if there is none. */
export function native(): Addon {
  addon ??= loadAddon<Addon>('@strided/native', 'strided', import.meta.url);
  return addon;
}
