//! CUDA driver calls, stream ordering, and kernels. The driver is loaded at run time.
//!
//! Every function works on any thread: it binds the context that it needs and restores the caller's.

mod allocate;
mod background;
pub mod batch;
mod capture;
mod context;
mod conversion;
mod copy;
mod device;
mod driver;
mod event;
mod kernel;
mod lazy;
mod limits;
mod locate;
mod lock;
mod memory;
mod operation;
mod order;
mod pinned;
pub mod program;
mod raw_memory;
mod release;
mod side;
mod stream;

pub use allocate::allocate;
pub use conversion::Conversion;
pub use copy::copy;
pub use device::Device;
pub use driver::availability;
pub use event::Event;
pub use limits::Limits;
pub use locate::space_of;
pub use memory::{trim, trim_pinned};
pub use operation::{Operation, wait_on_host};
pub use order::{
    Ordering, adopt, adopt_capsule, adopt_shared, hand_to, order_after, prepare_host_access,
    stream_of,
};
pub use release::synchronize;
pub use side::Side;
pub use stream::Stream;
