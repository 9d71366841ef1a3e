//! What a copy does to the values that it moves.

use strided_copy::{Affine, Scalar};

/// A change of type on the way. Each list of `affine` has one entry, or one for each index of its axis.
#[derive(Clone, Copy)]
pub struct Conversion<'a> {
    pub dst: Scalar,
    pub src: Scalar,
    pub affine: Option<Affine<'a>>,
}

impl Conversion<'_> {
    /// The axis along which the scale or the bias varies, if one does.
    pub(crate) fn varying_axis(&self) -> Option<usize> {
        let varies = |affine: &Affine| affine.scale.len() != 1 || affine.bias.len() != 1;
        self.affine.filter(varies).map(|affine| affine.axis)
    }

    pub(crate) fn changes_bits(&self) -> bool {
        let Self { dst, src, affine } = self;
        affine.is_some() || (dst.ty, dst.swapped) != (src.ty, src.swapped)
    }
}
