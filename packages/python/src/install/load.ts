/** Loads the addon, which is not linked to libpython and so needs that to be there first. */

import { dirname, join } from 'node:path';
import { checkProtocol } from '@strided/buffer/internal/backend';
import { loadAddon, native } from '@strided/native';
import type { Addon } from '../addon/addon.js';
import { PROTOCOL } from '../generated/protocol.js';
import { loader } from './napi-loader.js';

/** On Windows the addon imports this by name, and it forwards to the libpython beside it. */
const STABLE_ABI = 'python3.dll';

function load(): Addon {
  const addon = loadAddon<Addon>(loader);
  checkProtocol('@strided/python', PROTOCOL, addon);
  return addon;
}

/** The addon, if another thread has already started Python with it. */
export function loadIfRunning(): Addon | undefined {
  try {
    // The attempt would bind the addon to whichever one is on the PATH.
    if (process.platform === 'win32' && !native().isLoaded(STABLE_ABI)) return undefined;
    const addon = load();
    return addon.running() === null ? undefined : addon;
  } catch {
    return undefined;
  }
}

/** The addon, bound to this libpython unless the process already has one. */
export function loadWith(libpython: string): Addon {
  native().loadGlobally(libpython);
  if (process.platform === 'win32') native().loadGlobally(join(dirname(libpython), STABLE_ABI));
  return load();
}
