import type { AddonLoader } from '@strided/native';

/** The build writes this module: see tsup.addon.ts. */
export const loader: AddonLoader;
