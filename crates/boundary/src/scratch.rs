//! The slots of the scratch array: a `Float64Array` through which layouts and results pass, because
//! building objects through N-API costs microseconds. It starts with two operands.

use crate::limits::MAX_AXES;

constants! { usize:
    /// Within an operand: its allocation's handle, or 0 for a typed array that is passed beside it.
    HANDLE = 0;
    /// Within an operand: the bytes from the start of its memory to element zero.
    OFFSET = 1;
    ITEMSIZE = 2;
    NDIM = 3;
    /// Within an operand: the first of an extent and a byte stride for each axis.
    AXES = 4;
    /// The slots in one operand.
    OPERAND_LENGTH = AXES + 2 * MAX_AXES;

    /// The DLPack type of operand 0; -1 if it has none.
    TYPE_CODE = 2 * OPERAND_LENGTH;
    TYPE_BITS = TYPE_CODE + 1;
    TYPE_LANES = TYPE_BITS + 1;
    READONLY = TYPE_LANES + 1;

    /// Of an export: whether the consumer takes the versioned struct.
    VERSIONED = READONLY + 1;
    /// Of an export: the `copy` option; -1 if it was left out.
    COPY = VERSIONED + 1;
    /// Of an export: the device wanted; 0 for the tensor's own.
    DEVICE_TYPE = COPY + 1;
    DEVICE_ID = DEVICE_TYPE + 1;
    /// Of an export or a loan: whether the memory cannot be held, so that it must be copied.
    IS_MOVABLE = DEVICE_ID + 1;

    /// Result: the size of the allocation behind a new handle.
    SIZE = IS_MOVABLE + 1;
    /// Result: its space.
    SPACE = SIZE + 1;
    /// Result: the number of a new alias.
    ALIAS = SPACE + 1;

    LENGTH = ALIAS + 1;
}
