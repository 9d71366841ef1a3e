//! The napi-rs layer behind `@strided/native`, and the only holder of allocation state.
//!
//! JavaScript names an allocation by an integer handle, and passes layouts through a scratch
//! `Float64Array`, because building objects through N-API costs microseconds. Nothing that it sends
//! is trusted: handles, bounds and the read-only flag are all checked again here.

// Its functions are registered with Node, which a test build has none of.
#![cfg(not(test))]

mod bridge;
mod copy;
mod cuda;
mod dlpack;
mod export;
mod expose;
mod handles;
mod hot;
mod info;
mod js;
#[cfg(unix)]
mod library;
mod memory;
mod reference;
mod region;
mod registry;
mod scratch;
mod settings;
mod share;
mod state;
mod stream;
mod transfer;
