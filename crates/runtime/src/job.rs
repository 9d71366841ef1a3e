//! What every operation on arrays is, once its operands have been read.

use strided_core::Result;

/// An operation that has its operands. The same one runs on the calling thread or on any other.
pub trait Job: Send {
    fn run(&mut self) -> Result<()>;
}
