//! The tags of the arrays that carry values to and from JavaScript. `wire.ts` has the same list.

/// `[OBJECT, handle]`
pub const OBJECT: u32 = 0;
/// `[ATTRIBUTE, owner, name]` going in; `[ATTRIBUTE]`, a method of the owner, coming out.
pub const ATTRIBUTE: u32 = 1;
/// `[CALL, callee, keywords | null, ...arguments]`
pub const CALL: u32 = 2;
/// `[FLOAT, number]`
pub const FLOAT: u32 = 3;
/// `[LIST, ...items]`
pub const LIST: u32 = 4;
/// `[TUPLE, ...items]`
pub const TUPLE: u32 = 5;
/// `[DICT, key, value, ...]`
pub const DICT: u32 = 6;
/// `[SET, ...items]`
pub const SET: u32 = 7;
/// `[LOAN, loan, address, readonly, device type, device id, byte length | -1, interface as JSON]`
pub const LOAN: u32 = 8;
/// `[BYTES, Uint8Array]`
pub const BYTES: u32 = 9;
/// `[TENSOR, pointer, stream, whether the stream is the producer's]`
pub const TENSOR: u32 = 10;
/// `[ERROR, code, type, message, traceback, exception]`
pub const ERROR: u32 = 11;

/// How deeply containers may nest. It stops a cycle before the stack ends.
pub const MAX_DEPTH: usize = 100;
