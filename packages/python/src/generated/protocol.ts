// Generated from crates/boundary by `npm run generate`. Do not edit.

/** The version of all that passes between this package and its addon. */
export const PROTOCOL = 16;
