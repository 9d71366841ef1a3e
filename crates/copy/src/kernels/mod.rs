//! The loops that move bytes. They choose nothing: each says which plans it suits, and runs those.
//!
//! Every kernel has the same duties and promises. The plan's memory must be valid, its sides must
//! share no byte, and the CPU must have the kernel's instructions. Only the destination's items are
//! written; reads may touch the gaps between the source's items, but nothing outside its span. Memory
//! is reached through raw pointers alone, at any alignment, because other threads may own the
//! neighbouring bytes.

pub mod casts;
pub mod channels;
pub mod cursor;
pub mod fetched;
pub mod fill;
pub mod items;
mod lookahead;
pub mod planes;
pub mod shuffle;
pub mod stream;
pub mod transpose;
mod walk;
