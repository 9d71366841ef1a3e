//! Transposes in registers. Zipping the two halves of N items moves item i to 2i modulo N - 1, so
//! log2(K) zips transpose a matrix of K rows.

use super::vector::Vector;

/// Interleaves the items of the first half of the vectors with those of the second.
#[inline(always)]
pub unsafe fn zip<V: Vector, const N: usize>(vectors: [V; N], size: usize) -> [V; N] {
    let mut zipped = vectors;
    for pair in 0..N / 2 {
        (zipped[2 * pair], zipped[2 * pair + 1]) =
            vectors[pair].interleave(vectors[pair + N / 2], size);
    }
    zipped
}

/// Takes each lane of the vectors for the rows of a matrix, and gives its columns, end to end.
#[inline(always)]
pub unsafe fn transpose<V: Vector, const N: usize>(mut vectors: [V; N], size: usize) -> [V; N] {
    // Written out, because the compiler would not unroll a loop this large.
    if N > 1 {
        vectors = zip(vectors, size);
    }
    if N > 2 {
        vectors = zip(vectors, size);
    }
    if N > 4 {
        vectors = zip(vectors, size);
    }
    if N > 8 {
        vectors = zip(vectors, size);
    }
    vectors
}
