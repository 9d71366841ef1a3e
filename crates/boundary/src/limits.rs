//! The limits that both sides enforce.

constants! { usize:
    /// The most axes that a layout can have.
    MAX_AXES = 64;
    /// How deeply containers may nest on their way to or from Python.
    MAX_DEPTH = 100;
}
