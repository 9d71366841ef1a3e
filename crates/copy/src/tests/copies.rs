use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::layouts::{Placement, Trial, pair, placement};
use super::{check, cpus, instruction_sets, miniature};
use crate::cpu::Cpu;
use crate::execute;
use crate::plan::Plan;
use crate::strategy::Strategy as Way;

fn sizes() -> impl Strategy<Value = usize> {
    prop_oneof![8 => select(vec![1, 2, 4, 8]), 6 => 1..=17_usize, 2 => 18..80_usize, 1 => 80..300_usize]
}

#[test]
fn any_copy_matches_a_naive_loop_and_touches_nothing_else() {
    check(2000, (pair(), sizes(), placement(), cpus()), |(pair, size, placement, cpus)| {
        let trial = Trial::of(&pair, [size; 2], placement);
        let expected = trial.expect_copy();
        for cpu in &cpus {
            // SAFETY: the trial's memory holds both sides.
            trial.assert(&expected, cpu, |job| unsafe { execute::copy(job, size, cpu).unwrap() });
        }
    });
}

#[test]
fn any_strategy_that_could_be_forced_gives_the_same_bytes() {
    let choices = (0..64_usize, any::<Index>());
    check(1500, (pair(), sizes(), choices, cpus()), |(pair, size, (dst, choice), cpus)| {
        let trial = Trial::of(&pair, [size; 2], Placement::Apart { dst: dst & !7, src: dst % 3 });
        let expected = trial.expect_copy();
        for cpu in &cpus {
            trial.assert(&expected, cpu, |job| {
                let plan = Plan::new(job, size);
                let ways = Way::alternatives(&plan, cpu);
                if !ways.is_empty() {
                    // SAFETY: the trial's memory holds both sides, apart.
                    unsafe { execute::run_by(&choice.get(&ways).1, &plan, cpu).unwrap() }
                }
            });
        }
    });
}

#[test]
fn long_runs_are_copied_whole_with_every_kind_of_store() {
    for (size, dst) in [(65536, 0), (70001, 3), (140_000, 56)] {
        let trial = Trial::to_dense(&[2], &[-2], [size; 2], Placement::Apart { dst, src: 1 });
        let expected = trial.expect_copy();
        for isa in instruction_sets() {
            for (threads, streams_fast) in [(1, true), (1, false), (2, true), (2, false)] {
                let cpu = Cpu { streams_fast, ..miniature(isa, threads, true, 100_000) };
                // SAFETY: the trial's memory holds both sides.
                trial.assert(&expected, cpu, |job| unsafe {
                    execute::copy(job, size, &cpu).unwrap()
                });
            }
        }
    }
}

#[test]
fn a_source_that_overlaps_is_read_before_it_is_spoilt() {
    for (strides, shift) in
        [([1, 20], 0), ([20, 1], 0), ([20, 1], 5), ([1, 20], 1599), ([1, 20], 1600)]
    {
        let trial = Trial::to_dense(&[20, 20], &strides, [4; 2], Placement::Together(shift));
        // SAFETY: the trial's memory holds both sides.
        trial.assert(&trial.expect_copy(), shift, |job| unsafe { crate::copy(job, 4).unwrap() });
    }
}
