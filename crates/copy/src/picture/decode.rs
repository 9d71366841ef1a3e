//! Shares the rows of a YUV frame among threads.

use strided_core::Result;

use super::rows::Output;
use super::sides::Picture;
use super::yuv::{self, Matrix, Row};
use crate::cpu::Cpu;
use crate::lanes::{Vector, with_lanes};
use crate::pool;

/// The rows that a thread takes at a time.
const SHARE: usize = 32;

/// Writes the RGB of planes whose U and V have half the rows and columns of Y, rounded up.
///
/// # Safety
/// 1. `dst` has Y's rows and columns, and three channels of bytes. It is as for [`crate::copy`], and
///    meets no plane.
/// 2. The planes are readable. Y's rows are dense, and so are those of U and V unless `is_paired`,
///    when each V is the byte after its U.
pub unsafe fn decode(
    dst: &Picture,
    [y, u, v]: &[Picture; 3],
    is_paired: bool,
    matrix: &Matrix,
    cpu: &Cpu,
) -> Result<()> {
    let [height, width, _] = dst.shape;
    let convert = |to: *mut u8, index: usize| {
        let [y, u, v] =
            [y.row(index), u.row(index / 2), v.row(index / 2)].map(|at| at as *const u8);
        let row = Row { y, u, v, is_paired, width };
        // SAFETY: the caller's promise, and `to` is a dense row of the destination or of its size.
        unsafe {
            with_lanes!(
                cpu.row_isa,
                V => V::enter(#[inline(always)] || yuv::convert::<V>(to, &row, matrix)),
                else yuv::convert_from(0, to, &row, matrix)
            )
        }
        Ok(())
    };
    let (bytes, alone) = (3 * height * width, &Cpu { threads: 1, ..*cpu });
    pool::try_deal(height.div_ceil(SHARE), cpu.threads_for(bytes), bytes, |share| {
        let mut rows = share * SHARE..height.min((share + 1) * SHARE);
        match dst.strides {
            [_, 3, 1] => rows.try_for_each(|row| convert(dst.row(row) as *mut u8, row)),
            // SAFETY: the caller's promise.
            _ => unsafe { Output { dst, rows, cast: None, cpu: alone }.write(convert) },
        }
    })
}
