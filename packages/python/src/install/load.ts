/** Loads the addon, which is not linked to libpython and so needs that to be there first. */

import { delimiter, dirname } from 'node:path';
import { checkProtocol } from '@strided/buffer/internal/backend';
import { loadAddon, native } from '@strided/native';
import type { Addon } from '../addon/addon.js';
import { PROTOCOL } from '../generated/protocol.js';

function load(): Addon {
  const addon = loadAddon<Addon>('@strided/python', 'strided-python', import.meta.url);
  checkProtocol('@strided/python', PROTOCOL, addon);
  return addon;
}

/** The addon, if another thread has already started Python with it. */
export function loadIfRunning(): Addon | undefined {
  // There the attempt could bind the addon to whichever python3.dll is on the PATH.
  if (process.platform === 'win32') return undefined;
  try {
    const addon = load();
    return addon.running() === null ? undefined : addon;
  } catch {
    return undefined;
  }
}

/** The addon, bound to this libpython unless the process already has one. */
export function loadWith(libpython: string): Addon {
  if (process.platform === 'win32') return loadBeside(libpython);
  native().loadGlobally(libpython);
  return load();
}

/** On Windows the addon imports python3.dll by name. */
function loadBeside(libpython: string): Addon {
  const { PATH = '' } = process.env;
  process.env.PATH = `${dirname(libpython)}${delimiter}${PATH}`;
  try {
    return load();
  } finally {
    process.env.PATH = PATH;
  }
}
