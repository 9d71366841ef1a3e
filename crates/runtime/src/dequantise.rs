//! Turns quantised blocks in host memory into their values.

use strided_copy::{Quantisation, dequantise};
use strided_core::{Result, Space, bail};

use crate::{Job, Region};

pub struct Dequantise {
    dst: Region,
    src: Region,
    kind: Quantisation,
}

impl Dequantise {
    /// `number` is the type's own in a GGUF file. `src` has one block an item, and `dst` one `f32`.
    pub fn new(dst: Region, src: Region, number: usize) -> Result<Self> {
        let Some(kind) = Quantisation::numbered(number) else {
            bail!(Argument, "there is no quantisation numbered {number}");
        };
        if [&dst, &src].iter().any(|side| side.space != Space::Host || !side.is_contiguous()) {
            bail!(Layout, "only dense host memory is dequantised");
        }
        let (bytes, values) = kind.sizes();
        let fits =
            src.itemsize == bytes && dst.dense_size() == src.geometry().volume() * values * 4;
        if !fits || dst.may_overlap(&src)? {
            bail!(Layout, "{:?} blocks of {kind:?} do not fit {:?}", src.shape, dst.shape);
        }
        if let Some(allocation) = &dst.allocation {
            allocation.check_writable()?;
        }
        Ok(Self { dst, src, kind })
    }
}

impl Job for Dequantise {
    fn run(&mut self) -> Result<()> {
        let count = self.src.geometry().volume();
        // SAFETY: the regions are dense, have those sizes and are apart, as `new` has checked.
        // The blocks are in scratch memory that only their reader has.
        unsafe { dequantise(self.kind, self.dst.address, self.src.address, count) };
        Ok(())
    }
}
