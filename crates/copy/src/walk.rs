//! Loops over the outer axes of a plan.

use crate::plan::Axis;

/// Visits every position of `axes`, the first axis fastest.
pub fn each(
    axes: &[Axis],
    dst: *mut u8,
    src: *const u8,
    mut visit: impl FnMut(*mut u8, *const u8),
) {
    for mut index in 0..axes.iter().map(|axis| axis.extent).product() {
        let (mut dst, mut src) = (dst, src);
        for axis in axes {
            let at = (index % axis.extent) as isize;
            index /= axis.extent;
            (dst, src) = (dst.wrapping_offset(at * axis.dst), src.wrapping_offset(at * axis.src));
        }
        visit(dst, src);
    }
}
