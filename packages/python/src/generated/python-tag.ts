// Generated from crates/boundary by `npm run generate`. Do not edit.

/** `[OBJECT, handle]` */
export const OBJECT = 0;
/** `[ATTRIBUTE, object, name]` going in; `[ATTRIBUTE]`, a method of the object, coming out. */
export const ATTRIBUTE = 1;
/** `[CALL, callee, keywords | null, ...arguments]` */
export const CALL = 2;
/** `[FLOAT, number]` */
export const FLOAT = 3;
/** `[LIST, ...items]` */
export const LIST = 4;
/** `[TUPLE, ...items]` */
export const TUPLE = 5;
/** `[DICT, key, value, ...]` */
export const DICT = 6;
/** `[SET, ...items]` */
export const SET = 7;
/** `[LOAN, loan, address, readonly, device type, device id, byte length | -1, interface as JSON]` */
export const LOAN = 8;
/** `[BYTES, Uint8Array]` */
export const BYTES = 9;
/** `[TENSOR, pointer, stream, whether the stream is the producer's]` */
export const TENSOR = 10;
/** `[ERROR, code, type, message, traceback, exception]` */
export const ERROR = 11;
