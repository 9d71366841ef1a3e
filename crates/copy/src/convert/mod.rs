//! Copies that change the type of the elements.
//!
//! A common cast that transposes is made in registers. Otherwise each tile is gathered into the
//! destination's order by the copy kernels, converted as dense rows, and written out while it is
//! still in the cache. So memory is crossed once.

mod affine;
mod chain;
mod conversion;
mod method;
mod pass;
mod scalar;
mod steps;
mod tile;

pub use affine::Affine;
pub use conversion::Conversion;
pub use method::Method;
pub use scalar::{Scalar, Type};
use strided_core::Result;
use strided_core::host::Block;
use tile::Converter;

use crate::cpu::Cpu;
use crate::execute;
use crate::job::Job;
use crate::kernels::cursor::Cursor;
use crate::lanes::with_lanes;
use crate::tiling::Tiling;

/// See [`crate::convert`].
pub unsafe fn convert(
    job: &Job,
    dst: Scalar,
    src: Scalar,
    affine: Option<&Affine>,
    cpu: &Cpu,
) -> Result<()> {
    let (dst_size, src_size) = (dst.itemsize(), src.itemsize());
    let Some(conversion) = &mut Conversion::new(job, dst, src, affine, cpu.row_isa)? else {
        // SAFETY: the caller's duties are the same.
        return unsafe { execute::copy(job, dst_size, cpu) };
    };
    let (plan, _saved);
    plan = &mut conversion.plan;
    if plan.overlaps_with_sizes(dst_size, src_size) {
        _saved = Block::new(plan.staging_size() / dst_size * src_size, false)?;
        let order: Vec<_> = plan.read_axes().collect();
        let save = plan.split_source(_saved.as_ptr() as usize, src_size, order);
        // SAFETY: the block holds every element that is read, and overlaps nothing.
        unsafe { execute::run(&save, cpu)? };
    }
    // SAFETY: the plan addresses the job's elements, or their saved copies.
    unsafe { conversion.run_by(&Method::choose(conversion, cpu), cpu) }
}

impl Conversion<'_> {
    /// Converts by a given method.
    ///
    /// # Safety
    /// 1. The plan's memory is valid, and its sides share no byte.
    /// 2. The method is one for this conversion and this description, whose instructions the CPU has.
    #[inline]
    pub unsafe fn run_by(&self, method: &Method, cpu: &Cpu) -> Result<()> {
        let plan = &self.plan;
        // SAFETY: the caller's duties are the same, and no tile is larger than its converter expects.
        unsafe {
            match *method {
                Method::Row => self.chain.run(Cursor::start(plan), self.count(), self.uniform(0)),
                Method::Panels { ref panels, threads } => {
                    with_lanes!(cpu.isa, V => panels.copy::<V>(plan, threads))
                }
                Method::Tiles { items, converts_first, stores, threads } => {
                    let tiling = Tiling::new(plan, items);
                    let start =
                        || Converter::new(self, tiling.items(), (stores, converts_first), cpu);
                    tiling.run(threads, self.bytes(), start, |converter, tile, next| {
                        converter.convert(tile, next)
                    })?
                }
            }
        }
        Ok(())
    }
}
