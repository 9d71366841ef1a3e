//! Picks rows of a table that is on a GPU.

use std::ops::Range;

use strided_core::{Result, Space};
use strided_cuda::batch::{self, Indices};
use strided_cuda::{Device, Ordering, Stream};

use super::on_host;
use super::rows::{Picker, Take};
use crate::Region;
use crate::transfer::{Settings, transfer};

/// Rows that are cast, or that leave the device, are collected in this many bytes.
const BUFFER_BYTES: usize = 64 << 20;

pub fn run(take: &Take) -> Result<()> {
    // The steps depend on each other, whatever the caller answers for.
    let ordering = take.settings.ordering.stream().cloned().map_or(Ordering::Own, Ordering::On);
    let device = Device::of(take.src.space)?;
    let model = if take.dst.space == take.src.space { &take.dst } else { &take.src };
    let stream = match ordering.stream() {
        Some(stream) => Some(stream.clone()),
        None => strided_cuda::stream_of(model.allocation())?,
    };
    let indices = dense(device, &stream, &take.indices.shape, size_of::<i64>())?;
    let queued = Settings { blocking: Some(false), ..Settings::plain(ordering.clone()) };
    let gpu = Gpu { take, device, stream, ordering, indices };
    if take.indices.space.is_on_gpu() {
        take.widen_indices(&gpu.indices, queued)?;
        let all = gpu.indices_from(0, &take.indices.shape);
        // SAFETY: these are the indices that were just written, on that device.
        let outside = unsafe { batch::first_outside(device, all, take.allowed(), &gpu.ordering) }?;
        outside.map_or(Ok(()), |(position, index)| Err(take.out_of_range(position, index)))?;
    } else {
        transfer(&gpu.indices, &on_host::checked_indices(take)?, &queued)?;
    }
    take.copy_rows(&gpu, &Settings { ordering: gpu.ordering.clone(), ..take.settings.clone() })
}

fn dense(
    device: &Device,
    stream: &Option<Stream>,
    shape: &[usize],
    itemsize: usize,
) -> Result<Region> {
    let space = Space::Device(device.id());
    Region::dense(shape, itemsize, |size| strided_cuda::allocate(space, size, stream.clone()))
}

struct Gpu<'a> {
    take: &'a Take,
    device: &'static Device,
    /// That of its own memory.
    stream: Option<Stream>,
    ordering: Ordering,
    /// A private copy, so that none can change once it has been checked.
    indices: Region,
}

impl Gpu<'_> {
    fn indices_from<'a>(&'a self, first: usize, shape: &'a [usize]) -> Indices<'a> {
        let address = self.indices.address + first * size_of::<i64>();
        Indices { allocation: self.indices.allocation(), address, shape }
    }

    fn pick(&self, dst: &Region, src: &Region, first: usize, blocking: bool) -> Result<()> {
        let (Self { device, ordering, .. }, axis) = (self, self.take.axis);
        let indices = self.indices_from(first, &dst.shape[axis..][..self.indices.shape.len()]);
        let sides = [dst.side(), src.side()];
        // SAFETY: the regions are checked and apart, the device can reach them, and so can every index.
        unsafe {
            batch::take(device, sides, &src.shape, src.itemsize, axis, indices, ordering, blocking)
        }
    }
}

impl Picker for Gpu<'_> {
    fn pick_into(
        &self,
        dst: &Region,
        src: &Region,
        positions: Range<usize>,
        settings: &Settings,
    ) -> Result<bool> {
        let is_direct = settings.is_plain() && dst.is_reached_by(self.device);
        let pick = || self.pick(dst, src, positions.start, settings.blocking == Some(true));
        is_direct.then(pick).transpose().map(|_| is_direct)
    }

    fn room(&self, _: &Region) -> usize {
        BUFFER_BYTES
    }

    fn collect(&self, shape: &[usize], src: &Region, positions: Range<usize>) -> Result<Region> {
        let buffer = dense(self.device, &self.stream, shape, src.itemsize)?;
        self.pick(&buffer, src, positions.start, false).map(|()| buffer)
    }
}
