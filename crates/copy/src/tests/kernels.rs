//! Each kernel is chosen for the plans that it is meant for, and is right at their edges.

use super::layouts::{Placement, Trial};
use super::{instruction_sets, typical, vector_sets};
use crate::cpu::Cpu;
use crate::execute::Worker;
use crate::isa::Isa;
use crate::plan::Plan;
use crate::strategy::{Kernel, Stores};

/// Asserts that a copy to a dense destination at `dst` is right, and gives its kernel.
fn run(
    shape: &[usize],
    strides: &[isize],
    size: usize,
    dst: usize,
    stores: Stores,
    isa: Isa,
) -> Kernel {
    let trial = Trial::to_dense(shape, strides, [size; 2], Placement::Apart { dst, src: 1 });
    let (cpu, mut kernel) = (Cpu { setup_items: 0, ..typical(isa) }, Kernel::Nothing);
    trial.assert(&trial.expect_copy(), (isa, stores), |job| {
        let plan = Plan::new(job, size);
        kernel = Kernel::choose(&plan, stores, &cpu);
        // SAFETY: the trial's memory holds both sides, apart.
        unsafe { Worker::new(&cpu).run(&kernel, &plan, Some(&plan)) };
    });
    kernel
}

fn name(kernel: Kernel) -> String {
    format!("{kernel:?}").chars().take_while(char::is_ascii_alphabetic).collect()
}

/// Asserts that a copy is right, and has the kernel `portable`, or that which `vector` gives for the
/// bytes in a vector.
fn assert_kernel(
    shape: &[usize],
    strides: &[isize],
    size: usize,
    portable: &str,
    vector: impl Fn(usize) -> &'static str,
) {
    for isa in instruction_sets() {
        let wanted = if isa == Isa::Portable { portable } else { vector(16 * isa.lanes()) };
        let kernel = run(shape, strides, size, 3, Stores::Cached, isa);
        assert_eq!(name(kernel), wanted, "{shape:?} {strides:?} of {size} bytes with {isa:?}");
    }
}

#[test]
fn contiguous_arrays_are_one_memcpy() {
    assert_kernel(&[3, 1, 50], &[50, 77, 1], 5, "Memcpy", |_| "Memcpy");
}

#[test]
fn every_block_transposes_at_and_past_its_edges() {
    for size in [1, 2, 4, 8] {
        for rows in [5, 8, 9, 16, 17, 34, 67] {
            for columns in [5, 8, 9, 16, 31, 32, 67] {
                assert_kernel(&[rows, columns], &[1, 70], size, "Gather", |_| "Transpose");
                assert_kernel(&[columns, rows], &[-1, -70], size, "Gather", |_| "Transpose");
            }
        }
    }
}

#[test]
fn odd_and_long_items_transpose_without_spilling_past_the_matrix() {
    for size in [3, 5, 6, 7, 9, 15, 16, 17, 32, 33, 64, 65, 129, 193, 256] {
        for (rows, columns) in [(8, 16), (9, 23), (18, 18), (21, 19)] {
            let pitch = rows as isize;
            assert_kernel(&[2, rows, columns], &[401, 1, pitch], size, "Gather", |_| "Transpose");
            assert_kernel(&[rows, columns], &[-1, -pitch], size, "Gather", |_| "Transpose");
        }
    }
}

#[test]
fn short_axes_join_to_make_a_vector_transpose() {
    assert_kernel(&[3, 7, 2, 5, 3], &[1, 3, 21, 42, 210], 2, "Gather", |_| "Transpose");
}

#[test]
fn channels_move_between_planes_and_pixels() {
    for (size, channels) in
        [1, 2, 4].into_iter().flat_map(|size| (2..=4).map(move |count| (size, count)))
    {
        let pixel = channels as isize;
        for pixels in [16, 17, 32, 49, 64, 65, 128, 150] {
            let (packed, planar) = ([2, pixels, channels], [channels, 2, pixels]);
            let join =
                |width| if channels != 3 && pixels * size >= width { "Join" } else { "Shuffle" };
            let split = |width| if pixels * size >= 2 * width { "Split" } else { "Shuffle" };
            assert_kernel(&packed, &[160, 1, 400], size, "Interleave", join);
            assert_kernel(&packed, &[160, 1, -400], size, "Interleave", join);
            assert_kernel(&packed, &[160, -1, -400], size, "Gather", |_| "Shuffle");
            assert_kernel(&planar, &[1, -700, pixel], size, "Deinterleave", split);
            assert_kernel(&planar, &[-1, 700, pixel], size, "Deinterleave", split);
            assert_kernel(&planar, &[1, 700, -pixel], size, "Gather", |_| "Shuffle");
        }
    }
}

#[test]
fn channels_of_eight_bytes_are_zipped() {
    for pixels in [16, 17, 31, 33] {
        for channels in 2..=4 {
            assert_kernel(&[channels, pixels], &[1, channels as isize], 8, "Gather", |_| "Split");
        }
        for channels in [2, 4] {
            assert_kernel(&[pixels, channels], &[1, 40], 8, "Gather", |_| "Join");
        }
    }
}

#[test]
fn small_steps_and_reversals_are_shuffles() {
    for (size, step) in
        [(1, 2), (1, 3), (1, -1), (2, 2), (2, -2), (3, -1), (4, 2), (4, -1), (5, 2), (8, -1)]
    {
        assert_kernel(&[101], &[step], size, "Gather", |_| "Shuffle");
    }
}

#[test]
fn channels_are_swapped_dropped_and_repeated_by_shuffles() {
    for strides in [[3, -1], [4, 1], [4, -1], [1, 0]] {
        assert_kernel(&[70, 3], &strides, 1, "Gather", |_| "Shuffle");
    }
    assert_kernel(&[3, 70], &[1, 4], 1, "Gather", |_| "Shuffle");
}

#[test]
fn items_of_every_size_gather_and_fill() {
    for size in (1..=70).chain([127, 128, 129, 192, 193, 255, 256, 257]) {
        assert_kernel(&[2, 3], &[5, -70], size, "Gather", |_| "Gather");
        assert_kernel(&[3, 19], &[20, -70], size, "Gather", |_| "Gather");
        assert_kernel(&[2, 70], &[1, 0], size, "Fill", |_| "Fill");
    }
    assert_kernel(&[5000], &[0], 3, "Fill", |_| "Fill");
}

#[test]
fn shuffles_stream_if_they_are_aligned() {
    let cases: [(&[usize], &[isize]); 4] = [
        (&[1004], &[2]),
        (&[3, 1044], &[1100, -1]),
        (&[1004, 3], &[1, 1100]),
        (&[1004, 4], &[-1, 1100]),
    ];
    for isa in vector_sets() {
        for ((shape, strides), dst) in cases.into_iter().flat_map(|case| [(case, 0), (case, 4)]) {
            let kernel = run(shape, strides, 4, dst, Stores::Streamed, isa);
            assert!(
                matches!(kernel, Kernel::Shuffle { streams, .. } if streams == (dst == 0)),
                "{shape:?}"
            );
        }
    }
}

#[test]
fn items_stream_by_words_on_word_boundaries_and_otherwise_by_lines() {
    for isa in vector_sets() {
        for (size, dst) in
            (32..=152).step_by(8).chain([1160]).flat_map(|size| [(size, 0), (size, 8)])
        {
            assert_eq!(run(&[40], &[-2], size, dst, Stores::Streamed, isa), Kernel::StreamedWords);
        }
        for size in [256, 257, 319, 2049] {
            assert_eq!(run(&[9], &[-2], size, 1, Stores::Streamed, isa), Kernel::StreamedLines);
            assert_eq!(
                run(&[9], &[-2], size, 1, Stores::Fetched, isa),
                Kernel::Fetched { streams: false }
            );
        }
    }
}

#[test]
fn joined_planes_stream_wherever_a_pixel_starts_a_line() {
    for (size, channels) in [1, 2, 4, 8].into_iter().flat_map(|size| [(size, 2), (size, 4)]) {
        let pixels = 1100 / (size * channels);
        for (isa, dst) in
            vector_sets().into_iter().flat_map(|isa| (0..64).map(move |dst| (isa, dst)))
        {
            let kernel =
                run(&[2, pixels, channels], &[3000, 1, 600], size, dst, Stores::Streamed, isa);
            let streams = dst % (size * channels) == 0;
            assert_eq!(
                kernel == Kernel::Join { streams: true },
                streams,
                "{size} {channels} {dst}"
            );
        }
    }
}
