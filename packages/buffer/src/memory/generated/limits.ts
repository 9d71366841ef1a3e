// Generated from crates/boundary by `npm run generate`. Do not edit.

/** The most axes that a layout can have. */
export const MAX_AXES = 64;
/** How deeply containers may nest on their way to or from Python. */
export const MAX_DEPTH = 100;
/** The values in one call's arguments, or in one `toJs`. A part counts each time that it is used. */
export const MAX_VALUES = 67108864;
/** The bytes in all their strings, byte strings and large integers. */
export const MAX_BYTES = 4294967296;
/** The bytes of JavaScript heap that any value counts as. */
export const VALUE_BYTES = 16;
/** What an array, an object or a keyed entry counts as, on top of the values in it. */
export const CONTAINER_BYTES = 48;
/** What a typed array, a proxy or a function counts as, on top of being a value. */
export const HANDLE_BYTES = 256;
