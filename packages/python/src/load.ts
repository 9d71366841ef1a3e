/** Loads the addon, which is not linked to libpython and so needs that to be there first. */

import { constants } from 'node:os';
import { delimiter, dirname } from 'node:path';
import { loadAddon } from '@strided/native';
import type { Addon } from './addon.js';

/** Node.js does not name this flag. */
const RTLD_NODELETE = process.platform === 'darwin' ? 0x80 : 0x1000;

function load(): Addon {
  return loadAddon<Addon>('@strided/python', 'strided-python', import.meta.url);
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
  const { RTLD_NOW, RTLD_GLOBAL } = constants.dlopen;
  try {
    // Node.js finds that it is no addon and closes it, which RTLD_NODELETE makes harmless.
    process.dlopen({ exports: {} }, libpython, RTLD_NOW | RTLD_GLOBAL | RTLD_NODELETE);
  } catch (error) {
    if (!/did not self-register/.test((error as Error).message)) throw error;
  }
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
