//! Pinned buffers through which pageable or strided host memory crosses the bus.
//!
//! Pinning is slow and unpinning stalls the device, so the buffers are kept for the process's life.

use std::collections::VecDeque;
use std::sync::Mutex;

use strided_core::{Result, Space};

use super::lane::Lane;
use crate::memory::RawMemory;
use crate::{Event, lock};

/// The most bytes that a lease holds: enough to hide the cost of a driver call, and few enough to
/// stay in the CPU's cache.
pub const LARGEST: usize = 2 << 20;

struct Shelf {
    size: usize,
    /// With this many buffers in flight, the oldest is waited for.
    most: usize,
    /// Oldest first, each with the end of its last transfer.
    buffers: Mutex<VecDeque<(usize, Option<Event>)>>,
}

static SMALL: Shelf = Shelf { size: 32 << 10, most: 64, buffers: Mutex::new(VecDeque::new()) };
static LARGE: Shelf = Shelf { size: LARGEST, most: 8, buffers: Mutex::new(VecDeque::new()) };

/// A buffer on loan to one lane. It is not lent again until the lane's transfer is done.
pub struct Lease<'a> {
    lane: &'a Lane,
    shelf: &'static Shelf,
    pub address: usize,
    /// Whether the lane may have work pending on the buffer.
    in_flight: bool,
}

impl<'a> Lease<'a> {
    /// Borrows a buffer for `size` bytes, which is at most [`LARGEST`].
    pub fn new(lane: &'a Lane, size: usize) -> Result<Self> {
        let shelf = if size <= SMALL.size { &SMALL } else { &LARGE };
        let reused = {
            let mut buffers = lock(&shelf.buffers);
            let is_free = |(_, event): &(usize, Option<Event>)| {
                event.as_ref().is_none_or(|event| event.is_done() == Ok(true))
            };
            let oldest = (buffers.len() >= shelf.most).then_some(0);
            buffers.iter().position(is_free).or(oldest).and_then(|index| buffers.remove(index))
        };
        let address = match reused {
            Some((address, transfer)) => {
                transfer.inspect(Event::settle);
                address
            }
            None => RawMemory::new(Space::Pinned, shelf.size, lane.device, &lane.stream)?.address,
        };
        Ok(Self { lane, shelf, address, in_flight: true })
    }

    /// Gives the buffer back, after the caller has waited for its transfer.
    pub fn finish(mut self) {
        self.in_flight = false;
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let mark = || Event::mark(&self.lane.stream).inspect_err(|_| self.lane.settle()).ok();
        let transfer = self.in_flight.then(mark).flatten();
        lock(&self.shelf.buffers).push_back((self.address, transfer));
    }
}
