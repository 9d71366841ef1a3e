// Generated from crates/boundary by `npm run generate`. Do not edit.

/** The most axes that a layout can have. */
export const MAX_AXES = 64;
/** How deeply containers may nest on their way to or from Python. */
export const MAX_DEPTH = 100;
