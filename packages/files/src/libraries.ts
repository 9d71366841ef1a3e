/** The libraries that few programs need. Importing them would double the time to import Strided. */

import { createRequire } from 'node:module';

/** Next.js's tracer would not follow it under the name `require`. */
const load = /* @__PURE__ */ createRequire(import.meta.url);

/** Has a function that loads each of them. */
export const late = (): typeof import('./late.js') => load('./late.cjs');

/** Deflates to the same bytes on every platform. */
export const fflate = () => late().fflate();

/** Runs a function until it succeeds, with longer and longer waits. */
export const retry = () => late().pRetry().default;
