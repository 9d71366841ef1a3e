//! Which device makes a copy, which way its bytes go, and whether the caller waits.

use std::ops::Range;

use strided_core::{Backing, Result, Space};

use super::staging;
use crate::locate::is_page_locked;
use crate::side::{Side, operands};
use crate::{Device, Operation, Ordering};

#[derive(Clone, Copy)]
pub enum Way {
    Up { pinned: bool },
    Down { pinned: bool },
    FromPeer(&'static Device),
    Within,
}

pub struct Route<'a> {
    pub way: Way,
    device: &'static Device,
    /// The first gives the default stream.
    sides: [Side<'a>; 2],
    blocking: bool,
}

impl<'a> Route<'a> {
    /// At least one side is on a GPU. The spans are the addresses that each takes up.
    pub fn new(
        dst: Side<'a>,
        src: Side<'a>,
        [written, read]: [Range<usize>; 2],
        blocking: Option<bool>,
    ) -> Result<Self> {
        let (to, from) = (dst.space()?, src.space()?);
        // Managed memory can be reached from any device, so device memory decides where the work runs.
        let at_source =
            !to.is_on_gpu() || matches!((to, from), (Space::Managed(_), Space::Device(_)));
        let (space, sides) = if at_source { (from, [src, dst]) } else { (to, [dst, src]) };
        let is_fill = from == Space::Host && src.strides.iter().all(|&stride| stride == 0);
        let mut blocking = blocking.unwrap_or(to.is_on_gpu() != from.is_on_gpu() && !is_fill);
        let way = match (to, from) {
            (_, Space::Pinned) => Way::Up { pinned: true },
            (Space::Pinned, _) => Way::Down { pinned: true },
            // No stream orders plain host memory, so the caller waits for a transfer straight from it.
            (_, Space::Host) => {
                let would_wait = blocking || read.len() > staging::LARGEST;
                let pinned = would_wait && is_pinned_by_producer(&src, read)?;
                blocking |= pinned;
                Way::Up { pinned }
            }
            (Space::Host, _) => {
                let pinned = is_pinned_by_producer(&dst, written)?;
                blocking |= pinned;
                Way::Down { pinned }
            }
            (Space::Device(a), Space::Device(b)) if a != b => Way::FromPeer(Device::get(b)?),
            _ => Way::Within,
        };
        Ok(Self { way, device: Device::of(space)?, sides, blocking })
    }

    pub fn run(
        &self,
        ordering: &Ordering,
        work: impl FnOnce(&Operation) -> Result<()>,
    ) -> Result<()> {
        Operation::run(self.device, operands(self.sides), ordering, self.blocking, work)
    }
}

/// PyTorch's pinned tensors, and CuPy's pinned NumPy arrays, say that they are on the CPU.
fn is_pinned_by_producer(side: &Side, span: Range<usize>) -> Result<bool> {
    match side.allocation.map(|allocation| allocation.backing()) {
        Some(Backing::Tensor(_)) => is_page_locked(span),
        _ => Ok(false),
    }
}
