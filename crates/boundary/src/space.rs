//! A memory space as one number: its kind, plus its device times [`KINDS`].

constants! { i32:
    HOST = 0;
    DEVICE = 1;
    PINNED = 2;
    MANAGED = 3;
    /// A space is its kind, plus its device times this.
    KINDS = 4;
    /// To be asked of the driver; with no driver, host memory.
    UNKNOWN = -1;
    /// To be asked of the driver; with no driver, out of the host's reach.
    UNKNOWN_CUDA = -2;
}
