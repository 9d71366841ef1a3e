// Generated from crates/boundary by `npm run generate`. Do not edit.

/** `[OBJECT, handle]` */
export const OBJECT = 0;
/** `[ATTRIBUTE, object, name]` */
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
/** `[LOAN, loan, dtype as JSON, whether it is C-contiguous, whether it is a run of host bytes]` */
export const LOAN = 8;
/** `[BYTES, ArrayBuffer]` */
export const BYTES = 9;
/** `[TENSOR, stream]`: the tensor just deposited is ready on this stream, or for `null` on the consumer's */
export const TENSOR = 10;
/** `[ERROR, code, type, message, traceback, exception, its frames, what a callback threw]` */
export const ERROR = 11;
/** `[METHOD, object, function]` going in. Coming out, a method of the object that was asked, with its function's handle; that is -1 if the method's name will always find it. */
export const METHOD = 12;
/** `[TEXT, ArrayBuffer, whether it is UTF-16 and not ASCII]`, a long string coming out */
export const TEXT = 13;
/** `[KEPT, object]`, a JavaScript object that Python holds. It is `undefined` on other threads. */
export const KEPT = 14;
/** Coming out, a function of the module that was asked, with its handle. */
export const FUNCTION = 15;
/** `[HELPER, number]`, one of `python_helper` */
export const HELPER = 16;
/** `[COROUTINE, handle]`, an object coming out that JavaScript may await */
export const COROUTINE = 17;
/** `[DATE, milliseconds]`, coming out */
export const DATE = 18;
