//! The tags of the arrays that carry values to and from the Python addon.

constants! { u32:
    /// `[OBJECT, handle]`
    OBJECT = 0;
    /// `[ATTRIBUTE, object, name]`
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
    /// `[LOAN, loan, dtype as JSON, whether it is C-contiguous, whether it is a run of host bytes]`
    LOAN = 8;
    /// `[BYTES, ArrayBuffer]`
    BYTES = 9;
    /// `[TENSOR, stream]`: the tensor just deposited is ready on this stream, or for `null` on the consumer's
    TENSOR = 10;
    /// `[ERROR, code, type, message, traceback, exception, its frames, what a callback threw]`
    ERROR = 11;
    /// `[METHOD, object, function]` going in. Coming out, a method of the object that was asked, with
    /// its function's handle; that is -1 if the method's name will always find it.
    METHOD = 12;
    /// `[TEXT, ArrayBuffer, whether it is UTF-16 and not ASCII]`, a long string coming out
    TEXT = 13;
    /// `[KEPT, object]`, a JavaScript object that Python holds. It is `undefined` on other threads.
    KEPT = 14;
    /// Coming out, a function of the module that was asked, with its handle.
    FUNCTION = 15;
    /// `[HELPER, number]`, one of `python_helper`
    HELPER = 16;
    /// `[COROUTINE, handle]`, an object coming out that JavaScript may await
    COROUTINE = 17;
    /// `[DATE, milliseconds]`, coming out
    DATE = 18;
}
