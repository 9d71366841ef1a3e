/** The libraries that few programs need. Importing them would double the time to import Strided. */

import { createRequire } from 'node:module';

/** Has a function that loads each of them. A bundle that takes this build finds it in `node_modules`. */
export function late(): typeof import('./late.js') {
  // Next.js's tracer would not follow it under the name `require`.
  const load = createRequire(import.meta.url ?? __filename);
  return load('@strided/files/late.cjs');
}

/** Deflates to the same bytes on every platform. */
export const fflate = () => late().fflate();

/** Runs a function until it succeeds, with longer and longer waits. */
export const retry = () => late().pRetry().default;
