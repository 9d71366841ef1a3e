//! Shares the pieces of a resize among threads.

use std::ops::Range;

use strided_core::Result;

use super::rows::make_rows;
use super::sides::{Cast, Piece};
use crate::cpu::Cpu;
use crate::pool;

/// Makes every piece. It fails only if there is no memory for scratch space.
///
/// # Safety
/// 1. Each piece [is sound](Piece::is_sound), and its tables' weights are readable.
/// 2. Its sides are as for [`crate::convert`], and no source meets a destination.
pub unsafe fn resize(pieces: &[Piece], cast: Option<&Cast>, cpu: &Cpu) -> Result<()> {
    let cost: usize = pieces.iter().map(cost_of).sum();
    let threads = cpu.threads_for(cost);
    let shares: Vec<_> = pieces
        .iter()
        .flat_map(|piece| shares_of(piece, threads, cost).map(move |rows| (piece, rows)))
        .collect();
    let cpu = &Cpu { threads: 1, ..*cpu };
    pool::try_deal(shares.len(), threads, cost, |share| {
        let (piece, rows) = &shares[share];
        // SAFETY: the caller's duties are the same, and the shares are apart.
        unsafe { make_rows(piece, rows.clone(), cast, cpu) }
    })
}

/// About the bytes of a copy that would take as long.
fn cost_of(Piece { dst, tables, .. }: &Piece) -> usize {
    let read = tables.map_or(0, |[rows, columns]| {
        let height = (rows.starts[dst.shape[0] - 1] - rows.starts[0]) as usize + rows.taps;
        height * columns.taps + dst.shape[0] * rows.taps
    });
    (read + 2 * dst.shape[0]) * dst.shape[1] * dst.shape[2]
}

/// Ranges of a piece's rows. Each resizes again the source's rows that it shares with the one before,
/// so there are few.
fn shares_of(piece: &Piece, threads: usize, whole: usize) -> impl Iterator<Item = Range<usize>> {
    let height = piece.dst.shape[0];
    let wanted =
        if threads == 1 { 1 } else { (2 * threads * cost_of(piece)).div_ceil(whole.max(1)) };
    let count = wanted.min(height / 4).max(1);
    (0..count).map(move |share| share * height / count..(share + 1) * height / count)
}
