//! What the machine and the environment allow.

/// How many threads a large copy uses.
pub fn thread_count() -> usize {
    1
}

/// The vector instructions in use.
pub fn instruction_set() -> &'static str {
    "portable"
}
