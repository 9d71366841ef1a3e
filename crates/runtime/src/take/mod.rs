//! Picks rows by index along one axis, as `np.take` does.

mod on_gpu;
mod on_host;
mod rows;

pub use rows::Take;
use strided_core::{Result, bail};

use crate::Job;
use crate::transfer::check_apart_from_shapes;

impl Job for Take {
    /// An index out of range fails with `Bounds` before anything is written, unless `dst` is new.
    fn run(&mut self) -> Result<()> {
        let Self { dst, src, axis, indices, index_type, settings, .. } = &*self;
        check_apart_from_shapes(dst, src, settings)?;
        let fits = *axis < src.shape.len() && {
            let (before, after) = (&src.shape[..*axis], &src.shape[axis + 1..]);
            before.iter().chain(&indices.shape).chain(after).eq(&dst.shape)
        };
        if !fits || index_type.itemsize() != indices.itemsize {
            bail!(Layout, "shape {:?} is not what axis {axis} of {:?} gives", dst.shape, src.shape);
        }
        if src.space.is_on_gpu() { on_gpu::run(self) } else { on_host::run(self) }
    }
}
