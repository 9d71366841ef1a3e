/** Chooses the back end where there can be an addon. A missing one is an error, never a slow program. */

import { describe, messageOf } from '@strided/layout/internal';
import { addonBackend } from './binding/backend.js';
import type { Backend } from './contract.js';
import { javaScriptBackend } from './javascript/backend.js';

/** Throws the reason if there is none. */
export function chooseBackend(): Backend {
  const name = process.env.STRIDED_BACKEND || 'addon';
  if (name === 'javascript')
    return javaScriptBackend('STRIDED_BACKEND=javascript has none; unset that, to use the addon');
  if (name !== 'addon')
    throw new Error(`STRIDED_BACKEND is ${describe(name)}; set it to addon or javascript`);
  try {
    return addonBackend();
  } catch (cause) {
    const otherwise = 'STRIDED_BACKEND=javascript copies without it, more slowly';
    throw new Error(`${messageOf(cause)}. ${otherwise}`, { cause });
  }
}
