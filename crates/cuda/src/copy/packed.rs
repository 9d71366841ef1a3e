//! The dense form in which elements cross a bus: no gaps, and no broadcast repeats.

use smallvec::SmallVec;
use strided_copy::Job;
use strided_copy::plan::{Axis, Plan};
use strided_core::Result;

type Axes = SmallVec<[Axis; 8]>;

/// The side whose axis order the packed form takes, so that it has no transposing to do.
#[derive(Clone, Copy, PartialEq)]
pub enum AxisOrder {
    Source,
    Destination,
}

/// A copy in two halves: from the source to the packed form, and from the packed form to the destination.
#[derive(Clone)]
pub struct PackedCopy {
    /// The axes that are sent, innermost first.
    sent: Axes,
    /// The axes along which the source is broadcast.
    repeats: Axes,
    itemsize: usize,
    dst: usize,
    src: usize,
}

/// A strided copy within one memory.
pub struct Rearrangement {
    shape: SmallVec<[usize; 8]>,
    dst_strides: SmallVec<[isize; 8]>,
    src_strides: SmallVec<[isize; 8]>,
    itemsize: usize,
    dst: usize,
    src: usize,
}

impl Rearrangement {
    pub fn new(axes: impl Iterator<Item = Axis>, itemsize: usize, dst: usize, src: usize) -> Self {
        let (shape, dst_strides, src_strides) =
            axes.map(|axis| (axis.extent, axis.dst, axis.src)).collect();
        Self { shape, dst_strides, src_strides, itemsize, dst, src }
    }

    fn job(&self) -> Job<'_> {
        Job {
            shape: &self.shape,
            dst: self.dst as *mut u8,
            dst_strides: &self.dst_strides,
            src: self.src as *const u8,
            src_strides: &self.src_strides,
        }
    }

    pub fn plan(&self) -> Plan {
        Plan::new(&self.job(), self.itemsize)
    }

    /// # Safety
    /// Both sides are host memory, in bounds, that no stream is using.
    pub unsafe fn run_on_host(&self) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { strided_copy::copy(&self.job(), self.itemsize) }
    }
}

impl PackedCopy {
    pub fn new(plan: &Plan, like: AxisOrder) -> Self {
        let (mut sent, repeats): (Axes, Axes) =
            plan.axes().iter().copied().partition(|axis| axis.src != 0);
        let (mut dst, mut src) = (plan.dst(), plan.src());
        // A plan is in the destination's order already.
        if like == AxisOrder::Source {
            for axis in sent.iter_mut().filter(|axis| axis.src < 0) {
                let last = axis.extent as isize - 1;
                dst = dst.wrapping_add_signed(axis.dst * last);
                src = src.wrapping_add_signed(axis.src * last);
                (axis.dst, axis.src) = (-axis.dst, -axis.src);
            }
            sent.sort_by_key(|axis| axis.src);
        }
        Self { sent, repeats, itemsize: plan.itemsize(), dst, src }
    }

    /// The bytes in the packed form.
    pub fn size(&self) -> usize {
        self.sent.iter().fold(self.itemsize, |size, axis| size * axis.extent)
    }

    fn with_packed_strides(&self) -> impl Iterator<Item = (Axis, isize)> {
        self.sent.iter().scan(self.itemsize as isize, |next, &axis| {
            Some((axis, std::mem::replace(next, *next * axis.extent as isize)))
        })
    }

    /// The copy from the source to a packed form at `address`.
    pub fn pack(&self, address: usize) -> Rearrangement {
        let axes = self.with_packed_strides().map(|(axis, dst)| Axis { dst, ..axis });
        Rearrangement::new(axes, self.itemsize, address, self.src)
    }

    /// The copy from a packed form at `address` to the destination.
    pub fn unpack(&self, address: usize) -> Rearrangement {
        let axes = self.with_packed_strides().map(|(axis, src)| Axis { src, ..axis });
        Rearrangement::new(
            axes.chain(self.repeats.iter().copied()),
            self.itemsize,
            self.dst,
            address,
        )
    }

    /// The address of the first item in the source.
    pub fn source(&self) -> usize {
        self.src
    }

    /// The address of the first item in the destination.
    pub fn destination(&self) -> usize {
        self.dst
    }

    /// Whether the source is laid out as the packed form is, and so needs no packing.
    pub fn is_source_dense(&self) -> bool {
        self.with_packed_strides().all(|(axis, stride)| axis.src == stride)
    }

    /// Whether the destination is laid out as the packed form is, and so needs no unpacking.
    pub fn is_destination_dense(&self) -> bool {
        self.repeats.is_empty()
            && self.with_packed_strides().all(|(axis, stride)| axis.dst == stride)
    }

    /// Visits consecutive pieces of at most `limit` bytes.
    pub fn split(&self, limit: usize, visit: &mut impl FnMut(Self) -> Result<()>) -> Result<()> {
        let size = self.size();
        if size <= limit {
            return visit(self.clone());
        }
        let mut piece = self.clone();
        let outer = piece.sent.pop().unwrap_or_else(|| {
            // A single item is too large, so it is cut as an axis of bytes.
            Axis { extent: std::mem::replace(&mut piece.itemsize, 1), dst: 1, src: 1 }
        });
        let step = (limit / (size / outer.extent)).max(1);
        (0..outer.extent).step_by(step).try_for_each(|start| {
            let mut piece = piece.clone();
            piece.dst = self.dst.wrapping_add_signed(outer.dst * start as isize);
            piece.src = self.src.wrapping_add_signed(outer.src * start as isize);
            let extent = step.min(outer.extent - start);
            piece.sent.extend((extent > 1).then_some(Axis { extent, ..outer }));
            piece.split(limit, visit)
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn pieces_fit_the_limit_and_together_make_the_copy(
            (rows, columns, repeats) in (1..9_usize, 1..9_usize, 1..4_usize),
            itemsize in 1..12_usize,
            limit in 1..200_usize,
            like in prop::sample::select(vec![true, false]),
        ) {
            // A flipped, transposed and broadcast source.
            let source: Vec<u8> = (0..rows * columns * itemsize).map(|byte| byte as u8).collect();
            let [mut expected, mut actual] = [(); 2].map(|()| vec![0; source.len() * repeats]);
            let (item, row) = (itemsize as isize, (columns * itemsize) as isize);
            let job = Job {
                shape: &[repeats, rows, columns],
                dst: expected.as_mut_ptr(),
                dst_strides: &[source.len() as isize, row, item],
                src: source[(rows - 1) * itemsize..].as_ptr(),
                src_strides: &[0, -item, rows as isize * item],
            };
            let plan = Plan::new(&Job { dst: actual.as_mut_ptr(), ..job }, itemsize);
            let packing = PackedCopy::new(&plan, if like { AxisOrder::Source } else { AxisOrder::Destination });
            let (mut between, mut sent) = (vec![0_u8; limit], 0);
            let address = between.as_mut_ptr() as usize;
            // SAFETY: the vectors hold what the strides address, and each piece is checked to fit.
            unsafe {
                strided_copy::copy(&job, itemsize).unwrap();
                packing.split(limit, &mut |piece| {
                    assert!(piece.size() <= limit);
                    sent += piece.size();
                    piece.pack(address).run_on_host()?;
                    piece.unpack(address).run_on_host()
                }).unwrap();
            }
            prop_assert_eq!(actual, expected);
            prop_assert_eq!(sent, source.len());
        }
    }
}
