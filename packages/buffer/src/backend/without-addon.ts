/** Node reads the JavaScript back end only if it is chosen, so that a program on the addon starts sooner. */

import * as layout from '@strided/layout/internal';
import type { Backend } from './contract.js';
import type * as Built from './javascript/backend.js';

/** See `javascript/backend.ts`, which `tsup.config.ts` builds into the file that this loads. */
export function javaScriptBackend(why: string): Backend {
  const load = process.getBuiltinModule('node:module').createRequire(import.meta.url);
  const built: typeof Built = load('./javascript.cjs')(() => layout);
  return built.javaScriptBackend(why);
}
