// Generated from crates/boundary by `npm run generate`. Do not edit.

export const LENGTH = 256;
/** Coming out: the kind of the result. */
export const RESULT = 0;
/** Going in, the handle of a function that JavaScript holds. Coming out, the result's handle or number. */
export const HANDLE = 1;
/** Coming out: the bytes that an object is known to hold. */
export const SIZE = 2;
/** The first slot of the expressions. */
export const VALUES = 3;
/** Coming out: the result is the call's own return value. */
export const RETURNED = 100;
export const NONE = 101;
export const BOOL = 102;
export const NUMBER = 103;
export const STRING = 104;
export const BIGINT = 105;
/** The expression is too long for this array, and is in the one at this index of the argument. */
export const ELSEWHERE = 106;
