/** The libraries that few programs need. Importing them would double the time to import Strided. */

import { createRequire } from 'node:module';

/** Has a function that loads each of them. A bundle that takes this build finds it in `node_modules`. */
export function late(): typeof import('./late.js') {
  // A CommonJS bundle has no URL.
  if (import.meta.url === undefined) return createRequire(__filename)('@strided/files/late.cjs');
  // Next.js follows it only in just this form, and not under the name `require`.
  const load = createRequire(import.meta.url);
  return load('@strided/files/late.cjs');
}

/** Deflates to the same bytes on every platform. */
export const fflate = () => late().fflate();

/** Runs a function until it succeeds, with longer and longer waits. */
export const retry = () => late().pRetry().default;
