// Generated from crates/boundary by `npm run generate`. Do not edit.

/** Any holder: its JavaScript objects, and its entries in the addons' tables. */
export const HOLDER = 1024;
/** A file descriptor or a mapping, of which the system allows a process only so many. */
export const DESCRIPTOR = 1048576;
