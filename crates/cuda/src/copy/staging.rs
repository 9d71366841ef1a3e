//! Pinned buffers through which pageable or strided host memory crosses the bus.
//!
//! Pinning is slow and unpinning stalls the device, so the buffers are kept for the process's life.

use std::collections::VecDeque;
use std::sync::Mutex;

use strided_core::{Result, Space};

use crate::lock::lock;
use crate::operation::Operation;
use crate::{Event, memory};

/// The most bytes that a staging buffer holds: enough to hide the cost of a driver call, and few enough to
/// stay in the CPU's cache.
pub const LARGEST: usize = 2 << 20;

struct Pool {
    size: usize,
    /// With this many buffers in flight, the oldest is waited for.
    most: usize,
    /// Oldest first, each with the end of its last transfer.
    buffers: Mutex<VecDeque<(usize, Option<Event>)>>,
}

static SMALL: Pool = Pool { size: 32 << 10, most: 64, buffers: Mutex::new(VecDeque::new()) };
static LARGE: Pool = Pool { size: LARGEST, most: 8, buffers: Mutex::new(VecDeque::new()) };

/// A pinned buffer in use by one operation. No other gets it until the operation's transfer is done.
pub struct StagingBuffer<'a> {
    operation: &'a Operation,
    pool: &'static Pool,
    pub address: usize,
    /// Whether the operation may have work pending on the buffer.
    in_flight: bool,
}

impl<'a> StagingBuffer<'a> {
    /// Takes a buffer for `size` bytes, which is at most [`LARGEST`].
    pub fn new(operation: &'a Operation, size: usize) -> Result<Self> {
        let pool = if size <= SMALL.size { &SMALL } else { &LARGE };
        let reused = {
            let mut buffers = lock(&pool.buffers);
            let is_free = |(_, event): &(usize, Option<Event>)| {
                event.as_ref().is_none_or(|event| event.is_done() == Ok(true))
            };
            let oldest = (buffers.len() >= pool.most).then_some(0);
            buffers.iter().position(is_free).or(oldest).and_then(|index| buffers.remove(index))
        };
        let address = match reused {
            Some((address, transfer)) => {
                transfer.inspect(Event::wait_ignoring_errors);
                address
            }
            None => {
                memory::obtain(Space::Pinned, pool.size, operation.device, &operation.stream)?
                    .address
            }
        };
        Ok(Self { operation, pool, address, in_flight: true })
    }

    /// Gives the buffer back, after the caller has waited for its transfer.
    pub fn finish(mut self) {
        self.in_flight = false;
    }
}

impl Drop for StagingBuffer<'_> {
    fn drop(&mut self) {
        let mark = || {
            self.operation.stream.mark().inspect_err(|_| self.operation.wait_after_failure()).ok()
        };
        let transfer = self.in_flight.then(mark).flatten();
        lock(&self.pool.buffers).push_back((self.address, transfer));
    }
}
