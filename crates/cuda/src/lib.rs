//! CUDA driver calls, stream ordering, and kernels. The driver is loaded at run time.
//!
//! Every function works on any thread: it binds the context that it needs and restores the caller's.

mod background;
pub mod batch;
mod capture;
mod context;
mod copy;
mod device;
mod driver;
mod event;
mod kernel;
mod limits;
mod memory;
mod operation;
mod order;
mod pinned;
pub mod program;
mod release;
mod stream;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use copy::{Conversion, Side, copy};
pub use device::Device;
pub use driver::availability;
pub use event::Event;
pub use limits::Limits;
pub use memory::{allocate, space_of, trim_pinned};
pub use operation::{Operation, wait_on_host};
pub use order::{
    Ordering, adopt, adopt_capsule, adopt_shared, hand_to, order_after, prepare_host_access,
    stream_of,
};
pub use stream::Stream;

/// No critical section here can leave its data half changed, so poison means nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
