//! The array of numbers through which a synchronous call's expression goes to the Python addon, and a number
//! or an object comes back. Reading one item of a JavaScript array through N-API costs as much as all of it.
//!
//! Each value of an expression is a kind and a number. A kind is a tag, or one of those below. The
//! number is an object's handle, a float, or else the count of the values that follow and are its parts.

constants! { u32:
    LENGTH = 256;
    /// Coming out: the kind of the result, which is `GIVEN` if it is the call's own return value.
    RESULT = 0;
    /// Going in, the handle of a function that JavaScript holds. Coming out, the result's handle or number.
    HANDLE = 1;
    /// Coming out: the bytes that an object is known to hold.
    SIZE = 2;
    /// The first slot of the expressions.
    VALUES = 3;

    /// A value that is at this index of the call's argument.
    GIVEN = 100;
    NONE = 101;
    BOOL = 102;
    NUMBER = 103;
}
