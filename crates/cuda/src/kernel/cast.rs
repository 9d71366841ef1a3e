//! Launches the kernels of `kernels/cast.cu`. Threads walk the destination in order.

use strided_copy::plan::{Axis, Plan};
use strided_copy::{Job, Scalar};
use strided_core::Result;

use super::arguments::{Arguments, Loop, check_axes};
use super::modules::Source;
pub use super::number_type::GROUP;
use super::number_type::{NumberKind, NumberType};
use crate::operation::Temporary;
use crate::{Conversion, Operation};

const INLINE_TERMS: usize = 16;

#[repr(C)]
struct CastArguments {
    /// Its first loop counts groups, but has the strides of single values.
    walk: Arguments,
    /// The extent of the innermost axis.
    row: u64,
    /// The address of the terms, if `terms` cannot hold them; or that of a comparison's result.
    extra: u64,
    dst: NumberType,
    src: NumberType,
    /// The loop along which the terms vary, or -1.
    varying: i32,
    scales: bool,
    rounds: bool,
    /// The bits of each scale and bias, in the float type that the kernel uses.
    terms: [[u64; 2]; INLINE_TERMS],
}

// The kernels assert the same size.
const _: () = assert!(size_of::<CastArguments>() == 3416);

impl CastArguments {
    fn new(plan: &Plan, dst: Scalar, src: Scalar) -> Result<Self> {
        let axes = plan.axes();
        check_axes(axes.len())?;
        let row = axes.first().copied().unwrap_or(Axis { extent: 1, dst: 0, src: 0 });
        let groups = Axis { extent: row.extent.div_ceil(GROUP), ..row };
        let loops = [groups].into_iter().chain(axes.iter().skip(1).copied());
        let loops: Vec<_> = loops.map(|axis| Loop::new(axis, 64)).collect();
        let mut walk = Arguments::new(plan.dst(), plan.src(), &loops, &[]);
        (walk.dst_step, walk.src_step) = (row.dst as i64, row.src as i64);
        Ok(Self {
            walk,
            row: row.extent as u64,
            extra: 0,
            dst: NumberType::new(dst, plan.dst(), axes.iter().map(|axis| axis.dst)),
            src: NumberType::new(src, plan.src(), axes.iter().map(|axis| axis.src)),
            varying: -1,
            scales: false,
            rounds: dst.rounds,
            terms: Default::default(),
        })
    }
}

/// A cast that is ready to be queued.
pub struct CastLaunch {
    name: &'static str,
    arguments: CastArguments,
    table: Option<Vec<[u64; 2]>>,
}

impl CastLaunch {
    /// The job is not empty.
    pub fn new(job: &Job, conversion: &Conversion) -> Result<Self> {
        let &Conversion { dst, src, affine } = conversion;
        let (plan, varying) = Plan::by_element(job, dst.itemsize(), conversion.varying_axis());
        let mut arguments = CastArguments::new(&plan, dst, src)?;
        let wide = dst.ty.needs_float64() || src.ty.needs_float64();
        let mut table = None;
        if let Some(affine) = affine {
            let bits =
                |term: f64| if wide { term.to_bits() } else { (term as f32).to_bits().into() };
            let count = varying.map_or(1, |(axis, _)| plan.axes()[axis].extent);
            let terms = (0..count).map(|index| <[f64; 2]>::from(affine.at(index)).map(bits));
            let mut terms: Vec<_> = terms.collect();
            if let Some((axis, is_backwards)) = varying {
                arguments.varying = axis as i32;
                if is_backwards {
                    terms.reverse();
                }
            }
            arguments.scales = true;
            match arguments.terms.get_mut(..count) {
                Some(inline) => inline.copy_from_slice(&terms),
                None => table = Some(terms),
            }
        } else if dst.ty == src.ty {
            // Only the byte order changes, which must keep even the payload of a NaN.
            (arguments.dst.kind, arguments.src.kind) = (NumberKind::Unsigned, NumberKind::Unsigned);
        }
        Ok(Self { name: if wide { "cast_64" } else { "cast_32" }, arguments, table })
    }

    /// The scales and biases, if they are too many for the kernel's arguments.
    pub fn table(&self) -> Option<&[[u64; 2]]> {
        self.table.as_deref()
    }

    /// # Safety
    /// 1. The job is in bounds, its sides do not overlap, and the operation's device can reach both.
    /// 2. `table` holds [`Self::table`], if there is one.
    pub unsafe fn run(mut self, operation: &Operation, table: Option<&Temporary>) -> Result<()> {
        self.arguments.extra = table.map_or(0, Temporary::address) as u64;
        let grid = self.arguments.walk.grid();
        // SAFETY: the caller's promise, and the table is freed after the operation's work.
        unsafe { Source::Cast.launch(operation, self.name, grid, &self.arguments) }
    }
}

/// Clears the 8 bytes at `result` if the job's two sides differ in value.
///
/// # Safety
/// The job is in bounds and not empty, and the operation's device can reach it and `result`.
pub unsafe fn compare(
    operation: &Operation,
    job: &Job,
    scalar: Scalar,
    result: usize,
) -> Result<()> {
    let (plan, _) = Plan::by_element(job, scalar.itemsize(), None);
    let arguments =
        CastArguments { extra: result as u64, ..CastArguments::new(&plan, scalar, scalar)? };
    // SAFETY: the caller's promise.
    unsafe { Source::Cast.launch(operation, "compare", arguments.walk.grid(), &arguments) }
}
