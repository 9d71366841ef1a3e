// Generated from crates/boundary by `npm run generate`. Do not edit.

/** 0 or 1; -1 if it was left out. */
export const BLOCKING = 0;
/** How many parts of each item to write; -1 for the whole item. */
export const PARTS = 1;
/** Whether the type or the values change. If not, the next six are not read. */
export const CONVERTS = 2;
/** The first of a DLPack type code, its bits, and whether its bytes are swapped. */
export const DST_TYPE = 3;
export const SRC_TYPE = 6;
export const AXIS = 9;
/** Whether a float becomes the nearest integer, and is not truncated. */
export const ROUNDS = 10;
/** How many scales there are. */
export const SCALES = 11;
/** How many biases there are. */
export const BIASES = 12;
/** The first of: an offset and a size for each part, then the scales, then the biases. */
export const LISTS = 13;
