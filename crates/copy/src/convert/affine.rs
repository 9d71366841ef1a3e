//! The scale and the bias of a cast.

use strided_core::{Result, bail};

/// `dst = src * scale + bias`. Each slice has one entry, or one for each index of `axis`.
#[derive(Clone, Copy, Debug)]
pub struct Affine<'a> {
    pub scale: &'a [f64],
    pub bias: &'a [f64],
    pub axis: usize,
}

impl Affine<'_> {
    /// The axis along which the terms vary, if they do.
    pub fn varying_axis(&self, shape: &[usize]) -> Result<Option<usize>> {
        let Self { scale, bias, axis } = *self;
        let mut varying = None;
        for (name, length) in [("scale", scale.len()), ("bias", bias.len())] {
            if length == 1 {
                continue;
            }
            if shape.get(axis) != Some(&length) {
                bail!(
                    Argument,
                    "{length} {name} values do not fit axis {axis} of shape {shape:?}; give one \
                     value, or one for each index of that axis"
                );
            }
            varying = Some(axis);
        }
        Ok(varying)
    }

    /// The scale and the bias at an index of the axis.
    pub fn at(&self, index: usize) -> (f64, f64) {
        let pick = |values: &[f64]| values[index.min(values.len() - 1)];
        (pick(self.scale), pick(self.bias))
    }
}
