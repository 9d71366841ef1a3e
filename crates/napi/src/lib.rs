//! The addon behind `@strided/native`. It converts arguments, and calls `strided-runtime`.
//!
//! JavaScript names an allocation by an integer handle, and passes layouts through the scratch
//! array. Nothing that it sends is trusted.

// Its functions are registered with Node, which a test build has none of.
#![cfg(not(test))]

mod alias;
mod bare_calls;
mod capsule;
mod charges;
mod copy;
mod copy_settings;
mod cuda;
mod dlpack;
mod handles;
mod info;
mod js;
mod library;
mod loan;
mod memory;
mod operand;
mod reference;
mod scratch;
mod space;
mod state;
mod stream;
mod workers;
