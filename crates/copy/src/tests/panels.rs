//! Transposes that take several panels, with every way to cross one.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::layouts::{Placement, Trial};
use super::{check, miniature, typical, vector_sets};
use crate::execute;
use crate::kernels::transpose::Panels;
use crate::plan::Plan;
use crate::strategy::Strategy as Way;

/// A permutation of a dense array, with the axes in `flipped` reversed.
fn permutation(source: &[usize], order: &[usize], flipped: usize) -> (Vec<usize>, Vec<isize>) {
    let mut dense = vec![0; source.len()];
    strided_core::dense_strides(source, 1, &mut dense);
    let sign = |axis: usize| if flipped >> axis & 1 == 1 { -1 } else { 1 };
    order.iter().map(|&axis| (source[axis], dense[axis] * sign(axis))).unzip()
}

/// Runs a copy by every kind of panels that there is for it, as `adjust` changes them, and gives those.
fn run(
    trial: &Trial,
    size: usize,
    threads: usize,
    adjust: impl Fn(Panels) -> Panels,
) -> Vec<Panels> {
    let (expected, mut all) = (trial.expect_copy(), Vec::new());
    for cpu in vector_sets().into_iter().map(typical) {
        for name in ["panels-cached", "panels-fetched", "panels-streamed"] {
            trial.assert(&expected, (name, cpu.isa), |job| {
                let plan = Plan::new(job, size);
                let way = match Way::alternatives(&plan, &cpu).into_iter().find(|way| way.0 == name)
                {
                    Some((_, Way::Panels { panels, .. })) => {
                        all.push(adjust(panels));
                        Way::Panels { panels: adjust(panels), threads }
                    }
                    _ => Way::choose(&plan, &cpu),
                };
                // SAFETY: the trial's memory holds both sides, apart.
                unsafe { execute::run_by(&way, &plan, &cpu).unwrap() }
            });
        }
    }
    all
}

/// The least that every block allows.
fn shrunk(panels: Panels) -> Panels {
    let height = (128 >> panels.src_size.ilog2()).max(32);
    Panels { height: height.min(panels.height), width: 128, ..panels }
}

#[test]
fn panels_cover_any_permutation() {
    let extent = || prop_oneof![1..70_usize, 60..330_usize, select(vec![64, 128, 192, 256])];
    let source = prop_oneof![vec(extent(), 2), vec(2..40_usize, 3), vec(2..15_usize, 4)];
    let layout = source.prop_flat_map(|source| {
        let order = Just((0..source.len()).collect::<Vec<_>>()).prop_shuffle();
        (Just(source), order, prop_oneof![3 => Just(0), 1 => 0..16_usize])
    });
    let offset = || prop_oneof![Just(0), Just(16), 0..64_usize];
    let sizes = select(vec![1, 1, 2, 3, 4, 4, 6, 8, 12]);
    check(
        250,
        (layout, sizes, offset(), offset(), 1..4_usize),
        |((source, order, flipped), size, dst, src, threads)| {
            let (shape, strides) = permutation(&source, &order, flipped);
            run(
                &Trial::to_dense(&shape, &strides, [size; 2], Placement::Apart { dst, src }),
                size,
                threads,
                shrunk,
            );
        },
    );
}

/// Asserts that a permutation is right wherever it starts, and that some panels for it are as `wanted`.
fn assert_permutes(
    source: &[usize],
    order: &[usize],
    size: usize,
    wanted: impl Fn(&Panels) -> bool,
) {
    for (dst, threads, flipped) in [(0, 1, 0), (3, 3, 0b011), (48, 2, 0)] {
        let (shape, strides) = permutation(source, order, flipped);
        let trial = Trial::to_dense(&shape, &strides, [size; 2], Placement::Apart { dst, src: 16 });
        let all = run(&trial, size, threads, |panels| panels);
        assert!(all.is_empty() == vector_sets().is_empty(), "{source:?} of {size} bytes");
        assert!(all.is_empty() || all.iter().any(&wanted), "{source:?} of {size} bytes: {all:?}");
    }
}

#[test]
fn the_tallest_panels_fit_their_tables_and_buffers() {
    for (size, height) in [(1, 512), (2, 256), (3, 256), (4, 256), (7, 256), (8, 256)] {
        for rows in [height * 3 / 2 - 1, height * 3 / 2, height * 5 / 2 - 1] {
            assert_permutes(&[rows, 17], &[1, 0], size, |panels| {
                panels.streams && panels.height == height
            });
        }
    }
}

#[test]
fn short_columns_that_touch_are_streamed_together() {
    for size in [1, 2, 4, 8] {
        assert_permutes(&[3, 13, 70], &[0, 2, 1], size, |panels| panels.streams);
    }
}

#[test]
fn rows_that_compete_for_cache_sets_are_staged() {
    for (size, pitch, columns) in [(1, 4096, 70), (1, 4095, 64), (2, 2048, 41)] {
        for (dst, src) in [(0, 0), (5, 16)] {
            let trial = Trial::to_dense(
                &[columns, 520 / size],
                &[1, pitch],
                [size; 2],
                Placement::Apart { dst, src },
            );
            let all = run(&trial, size, 2, |panels| panels);
            assert!(all.iter().filter(|panels| panels.streams).all(|panels| panels.stages));
            assert_eq!(all.len(), 3 * vector_sets().len());
        }
    }
}

#[test]
fn a_source_with_gaps_is_packed_before_it_is_transposed() {
    let trial = Trial::to_dense(&[70, 300], &[2, 141], [4; 2], Placement::Apart { dst: 3, src: 1 });
    for cpu in vector_sets().into_iter().map(|isa| miniature(isa, 3, true, 8192)) {
        trial.assert(&trial.expect_copy(), cpu, |job| {
            let (plan, way) = (Plan::new(job, 4), Way::choose(&Plan::new(job, 4), &cpu));
            assert!(
                matches!(way, Way::Tiles { tiles, threads: 3 } if tiles.packs && tiles.buffers)
            );
            // SAFETY: the trial's memory holds both sides, apart.
            unsafe { execute::run_by(&way, &plan, &cpu).unwrap() }
        });
    }
}
