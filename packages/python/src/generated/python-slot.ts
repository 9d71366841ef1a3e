// Generated from crates/boundary by `npm run generate`. Do not edit.

export const LENGTH = 256;
/** Coming out: the kind of the result, which is `GIVEN` if it is the call's own return value. */
export const RESULT = 0;
/** Going in, the handle of a function that JavaScript holds. Coming out, the result's handle or number. */
export const HANDLE = 1;
/** Coming out: the bytes that an object is known to hold. */
export const SIZE = 2;
/** The first slot of the expressions. */
export const VALUES = 3;
/** A value that is at this index of the call's argument. */
export const GIVEN = 100;
export const NONE = 101;
export const BOOL = 102;
export const NUMBER = 103;
