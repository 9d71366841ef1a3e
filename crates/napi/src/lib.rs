//! The addon behind `@strided/native`. It converts arguments, and calls `strided-runtime`.
//!
//! JavaScript names an allocation by an integer handle, and passes layouts through the scratch
//! array. Nothing that it sends is trusted.

// Its functions are registered with Node, which a test build has none of.
#![cfg(not(test))]

mod alias;
mod backing_store;
mod bare_calls;
mod capsule;
mod collector;
mod copy;
mod copy_settings;
mod cuda;
mod dlpack;
mod files;
mod handles;
mod holders;
mod info;
mod jobs;
mod js;
mod launch;
mod library;
mod loan;
mod main_thread;
mod memory;
mod numbers;
mod operand;
mod reader;
mod reference;
mod scratch;
mod shared;
mod space;
mod state;
mod stream;
mod task;
mod weak;
mod workers;
