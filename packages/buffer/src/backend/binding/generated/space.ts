// Generated from crates/boundary by `npm run generate`. Do not edit.

export const HOST = 0;
export const DEVICE = 1;
export const PINNED = 2;
export const MANAGED = 3;
/** A space is its kind, plus its device times this. */
export const KINDS = 4;
/** To be asked of the driver; with no driver, host memory. */
export const UNKNOWN = -1;
/** To be asked of the driver; with no driver, out of the host's reach. */
export const UNKNOWN_CUDA = -2;
