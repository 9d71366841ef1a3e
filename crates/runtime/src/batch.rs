//! Many copies into boxes of one array, as `concat` and `stack` make them.

use std::ops::Range;
use std::sync::Arc;

use strided_copy::Run;
use strided_core::{Allocation, Result, Space, bail};
use strided_cuda::{Device, Ordering};

use crate::region::Axes;
use crate::transfer::{Settings, check, duplicate, transfer_checked};
use crate::{Job, Memory, Region};

/// A longer run keeps a device busy for as long as its own launch takes.
const LONGEST_DEVICE_RUN: usize = 4 << 20;

/// One copy into a box of the destination.
struct Part {
    dst: Region,
    src: Region,
    /// An index into [`Batch::settings`].
    settings: usize,
}

pub struct Batch {
    dst: Region,
    dst_addresses: Range<usize>,
    settings: Vec<Settings>,
    parts: Vec<Part>,
    /// The parts that are plain runs of host memory, which need no plan, and what holds their sources.
    runs: Vec<Run>,
    held: Vec<Arc<Allocation>>,
}

/// The box of a plain run, from which those of sources with the same layout follow.
pub struct RunBox {
    address: usize,
    size: usize,
    /// The bytes from one box to the next, and how many more the destination has room for.
    step: isize,
    room: usize,
}

impl Batch {
    pub fn new(dst: Region, settings: Vec<Settings>) -> Result<Self> {
        if let Some(allocation) = &dst.allocation {
            allocation.check_writable()?;
        }
        strided_copy::check_destination(&dst.geometry())?;
        let dst_addresses = dst.addresses()?;
        Ok(Self { dst, dst_addresses, settings, parts: vec![], runs: vec![], held: vec![] })
    }

    /// Adds the copy of `src`, broadcast, to the box with this first position and extent along each
    /// axis. The boxes must not meet. `src` is left as a default region. If the copy is a plain run,
    /// the result lets [`Self::add_run`] go on along `axis`.
    #[inline]
    pub fn add(
        &mut self,
        src: &mut Region,
        ranges: &[(usize, usize)],
        settings: usize,
        axis: usize,
    ) -> Result<Option<RunBox>> {
        let Region { shape, strides, itemsize, .. } = &self.dst;
        if ranges.len() != shape.len() || axis >= shape.len() || settings >= self.settings.len() {
            bail!(Argument, "a part needs a range for each axis, and settings");
        }
        let (mut address, mut size, mut is_dense) = (self.dst.address, *itemsize, true);
        for ((&(start, length), &extent), &stride) in ranges.iter().zip(shape).zip(strides).rev() {
            if start + length > extent {
                bail!(
                    Bounds,
                    "positions {start} to {} are outside an axis of {extent}",
                    start + length
                );
            }
            address = address.wrapping_add_signed((start as isize).wrapping_mul(stride));
            is_dense &= length == 1 || stride == size as isize;
            size *= length;
        }
        let run = Run { dst: address, src: src.address, size };
        if is_dense && self.settings[settings].is_plain() && self.is_run(src, ranges, run) {
            self.runs.push(run);
            self.held.extend(src.allocation.take());
            src.shape.clear();
            src.strides.clear();
            let (start, length) = ranges[axis];
            let step = strides[axis].wrapping_mul(length as isize);
            let room = (shape[axis] - start) / length - 1;
            return Ok(Some(RunBox { address, size, step, room }));
        }
        let shape = ranges.iter().map(|&(_, length)| length).collect();
        let dst = Region { address, shape, ..self.dst.clone() };
        self.parts.push(Part { dst, src: std::mem::take(src), settings });
        Ok(None)
    }

    /// Adds a source with the layout of the one that gave `first`, to the box `later` boxes after it.
    /// The memory comes back if that is no plain run.
    #[inline]
    pub fn add_run(
        &mut self,
        first: &RunBox,
        later: usize,
        memory: Memory,
        offset: isize,
    ) -> Option<Memory> {
        let (base, room) = match &memory {
            Memory::Borrowed { address, size } => (*address, *size),
            Memory::Allocation(held) if held.known_space() == Some(Space::Host) => {
                (held.address(), held.size())
            }
            Memory::Allocation(_) => return Some(memory),
        };
        let run = Run {
            dst: first.address.wrapping_add_signed(first.step.wrapping_mul(later as isize)),
            src: base.wrapping_add_signed(offset),
            size: first.size,
        };
        let fits = later <= first.room && offset >= 0 && offset as usize + run.size <= room;
        if !(fits && self.is_apart(run)) {
            return Some(memory);
        }
        self.runs.push(run);
        if let Memory::Allocation(held) = memory {
            self.held.push(held);
        }
        None
    }

    #[inline]
    fn is_apart(&self, run: Run) -> bool {
        run.src >= self.dst_addresses.end || run.src + run.size <= self.dst_addresses.start
    }

    /// Whether `src` is exactly the bytes of `run`, in the order of a dense box, and apart from it.
    #[inline]
    fn is_run(&self, src: &Region, ranges: &[(usize, usize)], run: Run) -> bool {
        let has_shape = || {
            src.shape
                .iter()
                .rev()
                .zip(ranges.iter().rev())
                .all(|(&extent, range)| extent == range.1)
        };
        (self.dst.space, src.space, src.itemsize) == (Space::Host, Space::Host, self.dst.itemsize)
            && (1..Run::LONGEST).contains(&run.size)
            && src.dense_size() == run.size
            && has_shape()
            && src.is_contiguous()
            && self.is_apart(run)
    }

    pub fn order(&mut self, ordering: &Ordering) {
        self.settings.iter_mut().for_each(|settings| settings.ordering = ordering.clone());
    }

    /// Whether a checked part is a dense run within one device, and too short for a launch of its own.
    fn is_device_run(&self, Part { dst, src, settings }: &Part) -> bool {
        matches!(dst.space, Space::Device(_))
            && dst.space == src.space
            && self.settings[*settings].is_plain()
            && (1..=LONGEST_DEVICE_RUN).contains(&dst.dense_size())
            && dst.dense_size() == src.dense_size()
            && dst.is_contiguous()
            && src.is_contiguous()
    }

    fn copy_device_runs(&self, parts: &[&Part]) -> Result<()> {
        let Some(first) = parts.first() else { return Ok(()) };
        let Settings { ordering, blocking, .. } = &self.settings[first.settings];
        let to_run = |part: &&Part| Run {
            dst: part.dst.address,
            src: part.src.address,
            size: part.dst.dense_size(),
        };
        let runs: Vec<_> = parts.iter().map(to_run).collect();
        let regions = [&self.dst].into_iter().chain(parts.iter().map(|part| &part.src));
        let held = regions.map(|region| &**region.allocation());
        let device = Device::of(self.dst.space)?;
        // SAFETY: each run lies within a checked region of that device, and no source meets the destination.
        unsafe {
            strided_cuda::batch::copy_runs(device, held, &runs, ordering, *blocking == Some(true))
        }
    }
}

impl Job for Batch {
    /// Makes every copy, as if all the sources were read first. A refusal writes nothing.
    fn run(&mut self) -> Result<()> {
        let mut strides: Vec<Axes<isize>> = Vec::with_capacity(self.parts.len());
        for Part { dst, src, settings } in &mut self.parts {
            let settings = &self.settings[*settings];
            if self.dst.may_overlap(src)? {
                *src = duplicate(src, src.space, &settings.ordering)?;
            }
            strides.push(check(dst, src, settings)?);
        }
        // SAFETY: each run lies within a checked region that is held, and no source meets the destination.
        unsafe { strided_copy::copy_runs(&self.runs) };
        let (short, others): (Vec<_>, Vec<_>) =
            self.parts.iter().zip(&strides).partition(|(part, _)| self.is_device_run(part));
        self.copy_device_runs(&short.iter().map(|&(part, _)| part).collect::<Vec<_>>())?;
        others.into_iter().try_for_each(|(part, strides)| {
            transfer_checked(&part.dst, &part.src, strides, &self.settings[part.settings])
        })
    }
}
