use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;

use super::layouts::{Placement, Trial, pair, placement};
use super::{check, instruction_sets, miniature, routes_of, settings};
use crate::execute;
use crate::settings::{Isa, Route, Settings};

const UNALIGNED: Placement = Placement::Apart { dst: 3, src: 1 };

fn assert_copies(trial: &Trial, expected: &[u8], size: usize, settings: &Settings) {
    // SAFETY: the trial's memory holds both sides.
    trial.assert(expected, settings, |job| unsafe { execute::copy(job, size, settings).unwrap() });
}

#[test]
fn any_copy_matches_a_naive_loop_and_touches_nothing_else() {
    let size = prop_oneof![4 => select(vec![1, 2, 4, 8]), 3 => 1..=17_usize, 1 => 18..80_usize];
    check(2500, (pair(), size, placement(), settings()), |(pair, size, placement, settings)| {
        let trial = Trial::of(&pair, [size; 2], placement);
        let expected = trial.expect_copy();
        settings.iter().for_each(|settings| assert_copies(&trial, &expected, size, settings));
    });
}

/// Copies to a dense destination from a source with `strides` in items, and gives the routes taken.
fn routes(
    shape: &[usize],
    strides: &[isize],
    size: usize,
    placement: Placement,
    settings: Settings,
) -> BTreeSet<Route> {
    let mut dense = vec![0; shape.len()];
    strided_core::dense_strides(shape, size, &mut dense);
    let strides: Vec<_> = strides.iter().map(|stride| stride * size as isize).collect();
    let trial = Trial::new(shape, [&dense, &strides], [size; 2], placement);
    routes_of(settings, |settings| assert_copies(&trial, &trial.expect_copy(), size, settings))
}

/// Asserts that a small copy is right, and uses `portable` or `vector` as the instruction set says.
fn assert_kernel(shape: &[usize], strides: &[isize], size: usize, portable: Route, vector: Route) {
    for isa in instruction_sets() {
        let settings =
            Settings { isa, shuffle_items: 0, small_bytes: 1 << 20, ..Settings::current() };
        let route = if isa == Isa::Portable { portable } else { vector };
        let taken = routes(shape, strides, size, UNALIGNED, settings);
        assert_eq!(taken, [route].into(), "{shape:?} {strides:?} of {size} bytes with {isa:?}");
    }
}

#[test]
fn contiguous_arrays_are_one_memcpy() {
    assert_kernel(&[3, 1, 50], &[50, 77, 1], 5, Route::Memcpy, Route::Memcpy);
}

#[test]
fn every_block_size_transposes_at_and_past_its_edges() {
    for size in [1, 2, 4, 8] {
        for rows in [4, 7, 8, 15, 16, 33, 259] {
            for columns in [5, 8, 9, 16, 31, 32, 47] {
                assert_kernel(
                    &[rows + 1, columns],
                    &[1, 300],
                    size,
                    Route::Items,
                    Route::Transpose,
                );
                assert_kernel(
                    &[columns, rows + 1],
                    &[-1, -50],
                    size,
                    Route::Items,
                    Route::Transpose,
                );
            }
        }
    }
}

#[test]
fn odd_items_transpose_in_registers_without_spilling_past_the_matrix() {
    for size in [3, 5, 6, 7] {
        for (rows, columns) in [(16, 16), (17, 23), (18, 18), (21, 19), (26, 40)] {
            assert_kernel(
                &[2, rows, columns],
                &[1201, 1, rows as isize],
                size,
                Route::Items,
                Route::Padded,
            );
            assert_kernel(
                &[rows, columns],
                &[-1, -(rows as isize)],
                size,
                Route::Items,
                Route::Padded,
            );
        }
    }
}

#[test]
fn aligned_shuffles_stream_with_no_buffer() {
    let cases: [(&[usize], &[isize]); 4] = [
        (&[9001], &[2]),
        (&[3, 1044], &[1100, -1]),
        (&[3000, 3], &[1, 3000]),
        (&[3000, 4], &[-1, 3000]),
    ];
    for (isa, (shape, strides)) in
        instruction_sets().into_iter().flat_map(|isa| cases.map(|case| (isa, case)))
    {
        for (dst, aligned) in [(0, true), (4, false)] {
            let taken = routes(
                shape,
                strides,
                4,
                Placement::Apart { dst, src: 1 },
                miniature(isa, 2, true, 32768),
            );
            assert_eq!(
                taken.contains(&Route::StreamedShuffle),
                aligned && isa != Isa::Portable,
                "{shape:?}"
            );
        }
    }
}

#[test]
fn items_on_word_boundaries_stream_with_no_buffer() {
    for isa in instruction_sets() {
        for (size, dst) in
            (32..=152).step_by(8).chain([1160]).flat_map(|size| [(size, 0), (size, 8)])
        {
            let taken = routes(
                &[300],
                &[-2],
                size,
                Placement::Apart { dst, src: 1 },
                miniature(isa, 2, true, 8192),
            );
            assert_eq!(taken.contains(&Route::StreamedWords), isa != Isa::Portable, "{size}");
        }
    }
}

#[test]
fn short_axes_join_to_make_a_vector_transpose() {
    assert_kernel(&[3, 7, 2, 5, 3], &[1, 3, 21, 42, 210], 2, Route::Items, Route::Transpose);
}

#[test]
fn channels_move_between_planes_and_pixels() {
    for (size, channels) in
        [1, 2, 4].into_iter().flat_map(|size| (2..=4).map(move |count| (size, count)))
    {
        let pixel = channels as isize;
        for pixels in [16, 17, 32, 47, 49, 64, 65, 100] {
            let (packed, planar) = ([2, pixels, channels], [channels, 2, pixels]);
            let zips = |does: bool| if does { Route::Planes } else { Route::Shuffle };
            let (join, split) =
                (zips(channels != 3 && pixels * size >= 32), zips(pixels * size >= 64));
            assert_kernel(&packed, &[110, 1, 300], size, Route::Interleave, join);
            assert_kernel(&packed, &[110, 1, -300], size, Route::Interleave, join);
            assert_kernel(&packed, &[110, -1, -300], size, Route::Items, Route::Shuffle);
            assert_kernel(&planar, &[1, -500, pixel], size, Route::Deinterleave, split);
            assert_kernel(&planar, &[-1, 500, pixel], size, Route::Deinterleave, split);
            assert_kernel(&planar, &[1, 500, -pixel], size, Route::Items, Route::Shuffle);
        }
    }
}

#[test]
fn channels_of_eight_bytes_are_zipped() {
    for pixels in [8, 9, 15, 33] {
        for channels in 2..=4 {
            assert_kernel(
                &[channels, pixels],
                &[1, channels as isize],
                8,
                Route::Items,
                Route::Planes,
            );
        }
        for channels in [2, 4] {
            assert_kernel(&[pixels, channels], &[1, 40], 8, Route::Items, Route::Planes);
        }
    }
}

#[test]
fn joined_planes_stream_wherever_a_pixel_starts_a_line() {
    let isa = Isa::detect();
    for (size, channels) in [1, 2, 4, 8].into_iter().flat_map(|size| [(size, 2), (size, 4)]) {
        for dst in 0..64 {
            let (placement, settings) =
                (Placement::Apart { dst, src: 1 }, miniature(isa, 2, true, 8192));
            let taken = routes(&[2, 2501, channels], &[11000, 1, 2600], size, placement, settings);
            let streams = isa != Isa::Portable && dst % (size * channels) == 0;
            assert_eq!(taken.contains(&Route::StreamedPlanes), streams, "{size} {channels} {dst}");
        }
    }
}

#[test]
fn small_steps_and_reversals_are_shuffles() {
    for (size, step) in
        [(1, 2), (1, 3), (1, -1), (2, 2), (2, -2), (3, -1), (4, 2), (4, -1), (5, 2), (8, -1)]
    {
        assert_kernel(&[101], &[step], size, Route::Items, Route::Shuffle);
    }
}

#[test]
fn channels_are_swapped_dropped_and_repeated_by_shuffles() {
    for strides in [[3, -1], [4, 1], [4, -1], [1, 0]] {
        assert_kernel(&[70, 3], &strides, 1, Route::Items, Route::Shuffle);
    }
}

#[test]
fn items_of_every_size_gather_and_fill() {
    for size in (1..=70).chain([127, 128, 129, 192, 193, 255, 256, 257]) {
        assert_kernel(&[2, 3], &[5, -70], size, Route::Items, Route::Items);
        assert_kernel(&[3, 19], &[20, -70], size, Route::Items, Route::Items);
        assert_kernel(&[2, 70], &[1, 0], size, Route::Fill, Route::Fill);
    }
    assert_kernel(&[5000], &[0], 3, Route::Fill, Route::Fill);
}

#[test]
fn large_copies_are_tiled_buffered_threaded_and_streamed() {
    for isa in instruction_sets() {
        let settings = miniature(isa, 3, true, 8192);
        let mut wanted = BTreeSet::from([Route::Tiled, Route::Buffered, Route::Threaded]);
        if isa != Isa::Portable {
            wanted.extend([Route::Packed, Route::Transpose, Route::Stream]);
        }
        let taken = routes(&[70, 300], &[2, 141], 4, UNALIGNED, settings);
        assert!(taken.is_superset(&wanted), "{taken:?}");
        let taken = routes(&[5, 9000], &[9001, 1], 1, UNALIGNED, settings);
        assert_eq!(taken.contains(&Route::Stream), isa != Isa::Portable);
    }
}

fn assert_strips(source: &[usize], order: &[usize], flipped: usize, size: usize) {
    assert_permutes(source, order, flipped, size, true);
}

/// Asserts that a permutation of a dense array is right, wherever it starts, and whether it goes by strips.
fn assert_permutes(source: &[usize], order: &[usize], flipped: usize, size: usize, strips: bool) {
    let mut dense = vec![0; source.len()];
    strided_core::dense_strides(source, 1, &mut dense);
    let shape: Vec<_> = order.iter().map(|&axis| source[axis]).collect();
    let sign = |axis: usize| if flipped >> axis & 1 == 1 { -1 } else { 1 };
    let strides: Vec<_> = order.iter().map(|&axis| dense[axis] * sign(axis)).collect();
    let isa = Isa::detect();
    let has_kernel = isa != Isa::Portable && (size > 1 || cfg!(target_arch = "x86_64"));
    for (dst, threads) in [(0, 1), (3, 3), (56, 2)] {
        let placement = Placement::Apart { dst, src: 1 };
        let taken = routes(&shape, &strides, size, placement, miniature(isa, threads, true, 8192));
        assert_eq!(
            taken == [Route::Strips].into(),
            strips && has_kernel,
            "{shape:?} {strides:?} {size}"
        );
    }
}

#[test]
fn strips_cover_a_matrix_whatever_is_left_over() {
    for size in [1, 2, 4, 8] {
        let (line, run) = (64 / size, 256 / size);
        for rows in [0, 1, line - 1, line, line + 1, 2 * run + line + 3] {
            for columns in [0, 1, line - 1, run + line / 2 + 1] {
                assert_strips(&[2 * run + rows, run + columns], &[1, 0], 0, size);
            }
        }
    }
}

#[test]
fn strips_join_short_columns_and_follow_flipped_axes() {
    for size in [1, 2, 4, 8] {
        for flipped in [0, 0b00101, 0b11000, 0b11111] {
            assert_strips(
                &[520 / size + 1, 2, 3, 19, 24 / size + 2],
                &[1, 4, 2, 3, 0],
                flipped,
                size,
            );
        }
    }
}

#[test]
fn rows_that_span_several_axes_keep_to_tiles() {
    for size in [1, 2, 4, 8] {
        for flipped in [0, 0b00101, 0b11000, 0b11111] {
            let source = [23, 2, 32 / size + 1, 19, 24 / size + 2];
            assert_permutes(&source, &[1, 4, 3, 0, 2], flipped, size, false);
        }
    }
}

#[test]
fn crowded_rows_keep_to_tiles() {
    let isa = Isa::detect();
    let by_strips = |shape: [usize; 2], size| {
        let settings = miniature(isa, 1, true, 8192);
        routes(&shape, &[1, shape[0] as isize], size, UNALIGNED, settings).contains(&Route::Strips)
    };
    assert!(!by_strips([70, 1024], 4) && !by_strips([70, 1023], 4) && !by_strips([2049, 260], 2));
    for (shape, size) in [([70, 1040], 4), ([1024, 130], 4), ([1024, 260], 2)] {
        assert_eq!(by_strips(shape, size), isa != Isa::Portable, "{shape:?}");
    }
}

#[test]
fn the_source_is_saved_only_when_the_copy_could_spoil_it() {
    let staged = |strides: &[isize], shift| {
        routes(&[20, 20], strides, 4, Placement::Together(shift), Settings::current())
            .contains(&Route::Staged)
    };
    assert!(staged(&[1, 20], 0));
    assert!(!staged(&[20, 1], 0));
    assert!(!staged(&[20, 1], 5));
    assert!(!staged(&[1, 20], 1600));
}

#[test]
fn the_real_thresholds_copy_a_large_transpose() {
    let settings = Settings { threads: Some(2), ..Settings::current() };
    let side = (settings.stream_bytes / 16).isqrt() + 1;
    let taken = routes(&[side, side], &[1, side as isize], 16, UNALIGNED, settings);
    assert!(taken.contains(&Route::Threaded));
    assert_eq!(taken.contains(&Route::Stream), settings.isa != Isa::Portable);
}
