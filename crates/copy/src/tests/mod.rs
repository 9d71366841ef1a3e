//! Tests of which strategy is chosen, and property tests that hold each against a naive loop.

mod aliasing;
mod casts;
mod copies;
mod kernels;
mod lanes;
mod layouts;
mod panels;
mod pictures;
mod planner;
mod strategies;
mod threads;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::cpu::{Caches, Cpu, Design};
use crate::isa::Isa;

/// Checks a property on seeded cases: `cases` of them, unless `PROPTEST_CASES` says otherwise.
fn check<S: Strategy>(cases: u32, strategy: S, property: impl Fn(S::Value)) {
    let mut config = Config { failure_persistence: None, ..Config::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = cases;
    }
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    let outcome = TestRunner::new(config).run(&strategy, |value| {
        property(value);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

/// The instruction sets that this CPU can run, and its vectors in pairs unless it has such wide ones.
fn instruction_sets() -> Vec<Isa> {
    let mut sets = Isa::available();
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    if sets.len() == 2 {
        sets.push(Isa::Paired);
    }
    sets
}

fn vector_sets() -> Vec<Isa> {
    instruction_sets().split_off(1)
}

/// An AMD EPYC's sizes, so that tests choose alike on every machine.
fn typical(isa: Isa) -> Cpu {
    let caches = Caches { first: 32 << 10, second: 512 << 10, last: 32 << 20 };
    Cpu { threads: 1, ..Cpu::new(Design::Other, caches, &[isa], Some(isa.name())) }
}

/// A CPU to which a few kilobytes are large.
fn miniature(isa: Isa, threads: usize, is_cold: bool, tile_bytes: usize) -> Cpu {
    let last = if is_cold { 0 } else { usize::MAX };
    let caches = Caches { first: tile_bytes / 4, second: 4 * tile_bytes, last };
    Cpu { caches, threads, bytes_per_thread: 64, setup_items: 0, ..typical(isa) }
}

/// A real description and miniature ones, for every instruction set and for any mix that this CPU uses.
fn cpus() -> impl Strategy<Value = Vec<Cpu>> {
    (1..4_usize, any::<[bool; 3]>(), prop_oneof![128..4096_usize, 4096..16384_usize]).prop_map(
        |(threads, [is_cold, streams_fast, scatters_fast], tile_bytes)| {
            let variants = |isa| {
                let small = miniature(isa, threads, is_cold, tile_bytes);
                [typical(isa), Cpu { streams_fast, scatters_fast, ..small }]
            };
            let Cpu { isa, row_isa, .. } = Cpu::current();
            let mixed = (isa != row_isa).then(|| Cpu { row_isa, ..variants(isa)[1] });
            instruction_sets().into_iter().flat_map(variants).chain(mixed).collect()
        },
    )
}
