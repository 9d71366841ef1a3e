/** The tags of the arrays that carry values across the addon. Its `wire.rs` gives their contents. */

export const OBJECT = 0;
export const ATTRIBUTE = 1;
export const CALL = 2;
export const FLOAT = 3;
export const LIST = 4;
export const TUPLE = 5;
export const DICT = 6;
export const SET = 7;
export const LOAN = 8;
export const BYTES = 9;
export const TENSOR = 10;
export const ERROR = 11;

/** How deeply containers may nest. It stops a cycle before the stack ends. */
export const MAX_DEPTH = 100;

/** A primitive, or an array that starts with a tag. */
export type Wire = undefined | null | boolean | number | bigint | string | Uint8Array | Wire[];
