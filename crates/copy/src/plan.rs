//! Reduces a copy to its simplest equivalent. Nothing here reads memory, so it serves any device.

use std::ops::Range;

use smallvec::SmallVec;

use crate::Job;

/// The most channels that [`Kind::Interleave`] and [`Kind::Deinterleave`] cover.
pub const MAX_CHANNELS: usize = 4;

/// One loop of a copy. Strides count bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    pub extent: usize,
    /// The destination's stride. In a plan it is never negative.
    pub dst: isize,
    /// The source's stride.
    pub src: isize,
}

impl Job<'_> {
    #[inline]
    pub(crate) fn axis(&self, index: usize) -> Axis {
        Axis {
            extent: self.shape[index],
            dst: self.dst_strides[index],
            src: self.src_strides[index],
        }
    }
}

pub(crate) type Axes = SmallVec<[Axis; 8]>;

/// The access pattern of a plan. `axis` indexes [`Plan::axes`], and is never 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// There is nothing to copy.
    Empty,
    /// One run of [`Plan::itemsize`] bytes; there are no axes.
    Memcpy,
    /// The destination moves fastest along axis 0, and the source along `axis`.
    Transpose { axis: usize },
    /// A transpose from planes to packed pixels: axis 0 holds the channels, and axis 1 the pixels.
    Interleave,
    /// A transpose from packed pixels to planes: axis 0 holds the pixels, and `axis` the channels.
    Deinterleave { axis: usize },
    /// Both sides move fastest along axis 0, or the source is broadcast along it.
    Gather,
}

/// A copy with the same effect as a [`Job`], in which:
///
/// 1. Every axis is longer than 1.
/// 2. The destination's strides are not negative, and ascend: axis 0 is the innermost loop.
/// 3. No axis continues the one before it on both sides.
/// 4. An item is the longest run of bytes that is contiguous on both sides, so it can be any size.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) axes: Axes,
    pub(crate) itemsize: usize,
    pub(crate) dst: usize,
    pub(crate) src: usize,
}

impl Plan {
    /// Plans a job whose two sides have passed `Geometry::span`. Up to 8 axes need no allocation.
    #[inline]
    pub fn new(job: &Job, itemsize: usize) -> Self {
        let mut plan = Self::single(job.dst as usize, job.src as usize, itemsize);
        plan.adopt(job);
        plan
    }

    /// Turns a copy of the job's first element into a copy of them all. Small copies notice the
    /// cost of moving a plan, so this works in place.
    #[inline(always)]
    pub(crate) fn adopt(&mut self, job: &Job) {
        if job.shape.contains(&0) {
            self.itemsize = 0;
            return;
        }
        for axis in (0..job.shape.len()).rev().map(|index| job.axis(index)) {
            if axis.dst == axis.src && axis.dst as usize == self.itemsize {
                self.itemsize *= axis.extent;
            } else {
                self.insert(axis);
            }
        }
        self.merge();
        self.widen();
    }

    /// Plans a job that is not empty, leaving the items as they are. The axis `apart` is merged with
    /// no other; the result tells where it went, and whether the plan runs it backwards.
    pub fn by_element(
        job: &Job,
        itemsize: usize,
        apart: Option<usize>,
    ) -> (Self, Option<(usize, bool)>) {
        let mut plan = Self::single(job.dst as usize, job.src as usize, itemsize);
        for index in (0..job.shape.len()).rev().filter(|&index| Some(index) != apart) {
            plan.insert(job.axis(index));
        }
        plan.merge();
        let apart = apart.map(|axis| job.axis(axis));
        let place = apart.and_then(|axis| Some((plan.insert(axis)?, axis.dst < 0)));
        (plan, place)
    }

    /// The loops, innermost first.
    #[inline]
    pub fn axes(&self) -> &[Axis] {
        &self.axes
    }

    /// The size of the widened item; 0 if there is nothing to copy.
    #[inline]
    pub fn itemsize(&self) -> usize {
        self.itemsize
    }

    /// The address of the destination's first item, which is also its lowest.
    #[inline]
    pub fn dst(&self) -> usize {
        self.dst
    }

    /// The address of the source's first item.
    #[inline]
    pub fn src(&self) -> usize {
        self.src
    }

    /// How many bytes are written.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.axes.iter().fold(self.itemsize, |bytes, axis| bytes * axis.extent)
    }

    /// Classifies the access pattern.
    #[inline]
    pub fn kind(&self) -> Kind {
        let axes = self.axes();
        let Some(inner) = axes.first() else {
            return if self.itemsize == 0 { Kind::Empty } else { Kind::Memcpy };
        };
        let mut axis = 0;
        for (index, other) in axes.iter().enumerate().skip(1) {
            if other.src != 0 && other.src.unsigned_abs() < axes[axis].src.unsigned_abs() {
                axis = index;
            }
        }
        if axis == 0 {
            return Kind::Gather;
        }
        let (across, size) = (axes[axis], self.itemsize);
        let dense = inner.dst as usize == size && across.src.unsigned_abs() == size;
        let packed = |channels: usize, pixel: isize| {
            dense && channels <= MAX_CHANNELS && pixel.unsigned_abs() == channels * size
        };
        if axis == 1 && packed(inner.extent, across.dst) && across.extent >= inner.extent {
            Kind::Interleave
        } else if (across.extent..=MAX_CHANNELS).any(|channels| packed(channels, inner.src)) {
            Kind::Deinterleave { axis }
        } else {
            Kind::Transpose { axis }
        }
    }

    /// The addresses from the destination's lowest byte to its highest.
    #[inline]
    pub fn dst_span(&self) -> Range<usize> {
        self.span(self.dst, self.itemsize, |axis| axis.dst)
    }

    /// The addresses from the source's lowest byte to its highest.
    #[inline]
    pub fn src_span(&self) -> Range<usize> {
        self.span(self.src, self.itemsize, |axis| axis.src)
    }

    /// Whether every item is copied onto itself.
    #[inline]
    pub fn is_identity(&self) -> bool {
        self.dst == self.src && self.axes.iter().all(|axis| axis.dst == axis.src)
    }

    /// Whether a byte may be both read and written. `false` is certain; `true` may be cautious.
    #[inline]
    pub fn overlaps(&self) -> bool {
        self.overlaps_with_sizes(self.itemsize, self.itemsize)
    }

    /// The bytes that [`Self::staged`] needs: the source's items, without broadcast repeats.
    pub fn staging_size(&self) -> usize {
        let read = self.axes.iter().filter(|axis| axis.src != 0);
        read.fold(self.itemsize, |bytes, axis| bytes * axis.extent)
    }

    /// Splits an overlapping copy in two: into the scratch memory at `address`, then out of it.
    pub fn staged(&self, address: usize) -> [Self; 2] {
        let mut restore = self.clone();
        let save = restore.split_source(address, self.itemsize, self.read_axes());
        restore.simplify();
        [save, restore]
    }

    /// The axes along which the source is not broadcast.
    pub(crate) fn read_axes(&self) -> impl Iterator<Item = usize> {
        (0..self.axes.len()).filter(|&axis| self.axes[axis].src != 0)
    }

    /// Makes this plan read `size`-byte items from `address`, densely packed with the axes in
    /// `order`, and returns the copy that puts them there. Any other axis must be broadcast.
    pub(crate) fn split_source(
        &mut self,
        address: usize,
        size: usize,
        order: impl IntoIterator<Item = usize>,
    ) -> Self {
        let mut save = self.split_keeping_axes(address, size, order);
        save.simplify();
        save
    }

    /// Like [`Self::split_source`], but the copy that it returns has one axis for each in `order`.
    pub(crate) fn split_keeping_axes(
        &mut self,
        address: usize,
        size: usize,
        order: impl IntoIterator<Item = usize>,
    ) -> Self {
        let mut save = Self::single(address, self.src, size);
        self.src = address;
        let mut step = size as isize;
        for index in order {
            let axis = &mut self.axes[index];
            save.axes.push(Axis { dst: step, ..*axis });
            axis.src = step;
            step *= axis.extent as isize;
        }
        save
    }

    /// Restores invariants 1, 3 and 4.
    pub(crate) fn simplify(&mut self) -> &Self {
        self.axes.retain(|axis| axis.extent > 1);
        self.merge();
        self.widen();
        self
    }

    /// Moves both sides `count` steps along `axis`.
    #[inline]
    pub(crate) fn advance(&mut self, axis: &Axis, count: usize) {
        self.dst = self.dst.wrapping_add_signed(axis.dst * count as isize);
        self.src = self.src.wrapping_add_signed(axis.src * count as isize);
    }

    /// A copy of one item.
    #[inline]
    pub(crate) fn single(dst: usize, src: usize, itemsize: usize) -> Self {
        Self { axes: Axes::new(), itemsize, dst, src }
    }

    /// Adds a loop, keeping invariants 1 and 2. Returns where it went.
    #[inline]
    pub(crate) fn insert(&mut self, mut axis: Axis) -> Option<usize> {
        if axis.extent == 1 {
            return None;
        }
        if axis.dst < 0 {
            self.advance(&axis, axis.extent - 1);
            (axis.dst, axis.src) = (-axis.dst, -axis.src);
        }
        self.axes.push(axis);
        let axes = self.axes.as_mut_slice();
        let mut at = axes.len() - 1;
        while at > 0 && axes[at - 1].dst > axis.dst {
            axes.swap(at - 1, at);
            at -= 1;
        }
        Some(at)
    }

    /// Establishes invariant 3.
    #[inline]
    pub(crate) fn merge(&mut self) {
        let axes = self.axes.as_mut_slice();
        let mut last = 0;
        for next in 1..axes.len() {
            let (inner, outer) = (axes[last], axes[next]);
            let extent = inner.extent as isize;
            if outer.dst == inner.dst * extent && outer.src == inner.src * extent {
                axes[last].extent *= outer.extent;
            } else {
                last += 1;
                axes[last] = outer;
            }
        }
        self.axes.truncate(last + 1);
    }

    /// Establishes invariant 4, given 3.
    #[inline]
    pub(crate) fn widen(&mut self) {
        if let Some(&Axis { extent, dst, src }) = self.axes.first()
            && dst == src
            && dst as usize == self.itemsize
        {
            self.itemsize *= extent;
            self.axes.remove(0);
        }
    }

    /// The addresses that items of `size` bytes take up, from `base` with these strides.
    #[inline]
    pub fn span(&self, base: usize, size: usize, stride: impl Fn(&Axis) -> isize) -> Range<usize> {
        let (mut start, mut end) = (base, base.wrapping_add(size));
        for axis in &self.axes {
            let reach = stride(axis) * (axis.extent as isize - 1);
            start = start.wrapping_add_signed(reach.min(0));
            end = end.wrapping_add_signed(reach.max(0));
        }
        start..end
    }

    /// Like [`Self::overlaps`], for sides whose items differ in size.
    #[inline]
    pub fn overlaps_with_sizes(&self, dst_size: usize, src_size: usize) -> bool {
        let dst = self.span(self.dst, dst_size, |axis| axis.dst);
        let src = self.span(self.src, src_size, |axis| axis.src);
        dst.start < src.end && src.start < dst.end && !self.sides_alternate(dst_size, src_size)
    }

    /// Whether the sides keep to different parts of some period, as two fields of a record or the
    /// left and right halves of an image do.
    #[cold]
    fn sides_alternate(&self, dst_size: usize, src_size: usize) -> bool {
        let periods = self.axes.iter().map(|axis| axis.dst).filter(|&period| period > 0);
        periods.into_iter().any(|period| {
            let dst = self.span(self.dst, dst_size, |axis| axis.dst % period);
            let src = self.span(self.src, src_size, |axis| axis.src % period);
            let gap = (src.start.wrapping_sub(dst.start) as isize).rem_euclid(period) as usize;
            gap >= dst.len() && gap + src.len() <= period as usize
        })
    }
}
