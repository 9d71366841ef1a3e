/** The back end: its contract, and the choice of one. */

import { StridedError } from '@strided/layout/internal';
import { addonBackend } from './binding/backend.js';
import type { Backend } from './contract.js';

export { checkProtocol } from './binding/addon.js';
export type * from './contract.js';

let chosen: Backend | undefined;
let failure: Error | undefined;

/** Whether there is a back end. The first call loads it. */
export function hasBackend(): boolean {
  if (chosen === undefined && failure === undefined) {
    try {
      chosen = addonBackend();
    } catch (error) {
      failure = error as Error;
    }
  }
  return chosen !== undefined;
}

/** The back end. */
export function backend(): Backend {
  if (chosen !== undefined || hasBackend()) return chosen as Backend;
  throw new StridedError('ERR_UNAVAILABLE', (failure as Error).message, { cause: failure });
}
