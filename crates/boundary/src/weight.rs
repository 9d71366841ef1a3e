//! What the collector counts, in bytes, for things that cost more than their own bytes.

constants! { usize:
    /// Any holder: its JavaScript objects, and its entries in the addons' tables.
    HOLDER = 1 << 10;
    /// A file descriptor or a mapping, of which the system allows a process only so many.
    DESCRIPTOR = 1 << 20;
}
