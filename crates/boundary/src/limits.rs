//! The limits that both sides enforce.

constants! { usize:
    /// The most axes that a layout can have.
    MAX_AXES = 64;
    /// How deeply containers may nest on their way to or from Python.
    MAX_DEPTH = 100;
    /// The values in one call's arguments, or in one `toJs`. A part counts each time that it is used.
    MAX_VALUES = 1 << 26;
    /// The bytes in all their strings, byte strings and large integers.
    MAX_BYTES = 1 << 32;
    /// The bytes of JavaScript heap that any value counts as.
    VALUE_BYTES = 16;
    /// What an array, an object or a keyed entry counts as, on top of the values in it.
    CONTAINER_BYTES = 48;
    /// What a typed array, a proxy or a function counts as, on top of being a value.
    HANDLE_BYTES = 256;
}
