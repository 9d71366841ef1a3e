//! The array of numbers through which every expression goes to the Python addon. A synchronous call's
//! result comes back in it too, if that is a number or an object. Reading one item of a JavaScript
//! array through N-API costs as much as reading all of this one.
//!
//! Each value of an expression is a kind and a number. A kind is a tag, or one of those below. The
//! number is an object's handle, a float, or the count of the values that follow and are its parts.
//! For a string, a bigint or a `KEPT` it is an index into the call's argument, which is an array.

constants! { u32:
    LENGTH = 256;
    /// Coming out: the kind of the result.
    RESULT = 0;
    /// Going in, the handle of a function that JavaScript holds. Coming out, the result's handle or number.
    HANDLE = 1;
    /// Coming out: the bytes that an object is known to hold.
    SIZE = 2;
    /// The first slot of the expressions.
    VALUES = 3;

    /// Coming out: the result is the call's own return value.
    RETURNED = 100;
    NONE = 101;
    BOOL = 102;
    NUMBER = 103;
    STRING = 104;
    BIGINT = 105;
    /// The expression is too long for this array, and is in the one at this index of the argument.
    ELSEWHERE = 106;
}
