import type { AddonLoader } from './load.js';

/** The build writes this module: see tsup.addon.ts. */
export const loader: AddonLoader;
