// Generated from crates/boundary by `npm run generate`. Do not edit.

/** Within an operand: its allocation's handle, or 0 for a typed array that is passed beside it. */
export const HANDLE = 0;
/** Within an operand: the bytes from the start of its memory to element zero. */
export const OFFSET = 1;
export const ITEMSIZE = 2;
export const NDIM = 3;
/** Within an operand: the first of an extent and a byte stride for each axis. */
export const AXES = 4;
/** The slots in one operand. */
export const OPERAND_LENGTH = 132;
/** The DLPack type of operand 0; -1 if it has none. */
export const TYPE_CODE = 264;
export const TYPE_BITS = 265;
export const TYPE_LANES = 266;
export const READONLY = 267;
/** Of an export: whether the consumer takes the versioned struct. */
export const VERSIONED = 268;
/** Of an export: the `copy` option; -1 if it was left out. */
export const COPY = 269;
/** Of an export: the device wanted; 0 for the tensor's own. */
export const DEVICE_TYPE = 270;
export const DEVICE_ID = 271;
/** Of an export or a loan: whether the memory cannot be held, so that it must be copied. */
export const IS_MOVABLE = 272;
/** Result: the size of the allocation behind a new handle. */
export const SIZE = 273;
/** Result: its space. */
export const SPACE = 274;
/** Result: the number of a new alias. */
export const ALIAS = 275;
export const LENGTH = 276;
