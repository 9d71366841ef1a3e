/** The back end: its contract, and the choice of one. */

import { StridedError } from '@strided/layout/internal';
import { chooseBackend } from './choice.js';
import type { Backend } from './contract.js';

export { checkProtocol } from './binding/protocol.js';
export type * from './contract.js';
export { copyApart, keptApart } from './javascript/copy.js';
export { Memory } from './javascript/memory.js';
export { destinationOf, type Side, sideOf, within } from './javascript/side.js';
export { compileModule, linkModule, WASM_PAGE } from './javascript/wasm/compile.js';
export { finish, nextTurn } from './javascript/work.js';
export { CopyJob } from './jobs/copy.js';
export { fileJob } from './jobs/file.js';
export { PartsJob } from './jobs/parts.js';
export { TakeJob } from './jobs/take.js';
export { settingsWithin } from './settings.js';

let chosen: Backend | undefined;
let failure: Error | undefined;

/** Whether there is a back end. The first call loads it. */
export function hasBackend(): boolean {
  if (chosen === undefined && failure === undefined) {
    try {
      chosen = chooseBackend();
    } catch (error) {
      failure = error as Error;
    }
  }
  return chosen !== undefined;
}

/** Whether there is a back end with native memory. */
export function hasNativeMemory(): boolean {
  return hasBackend() && (chosen as Backend).isNative;
}

/** The back end. */
export function backend(): Backend {
  if (chosen !== undefined || hasBackend()) return chosen as Backend;
  throw new StridedError('ERR_UNAVAILABLE', (failure as Error).message, { cause: failure });
}
