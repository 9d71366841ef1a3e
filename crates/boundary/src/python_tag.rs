//! The tags of the arrays that carry values to and from the Python addon.

constants! { u32:
    /// `[OBJECT, handle]`
    OBJECT = 0;
    /// `[ATTRIBUTE, object, name]` going in; `[ATTRIBUTE]`, a method of the object, coming out.
    ATTRIBUTE = 1;
    /// `[CALL, callee, keywords | null, ...arguments]`
    CALL = 2;
    /// `[FLOAT, number]`
    FLOAT = 3;
    /// `[LIST, ...items]`
    LIST = 4;
    /// `[TUPLE, ...items]`
    TUPLE = 5;
    /// `[DICT, key, value, ...]`
    DICT = 6;
    /// `[SET, ...items]`
    SET = 7;
    /// `[LOAN, loan, address, readonly, device type, device id, byte length | -1, interface as JSON]`
    LOAN = 8;
    /// `[BYTES, Uint8Array]`
    BYTES = 9;
    /// `[TENSOR, pointer, stream, whether the stream is the producer's]`
    TENSOR = 10;
    /// `[ERROR, code, type, message, traceback, exception]`
    ERROR = 11;
}
