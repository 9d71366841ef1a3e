//! Property tests that hold every route against a naive loop over the elements.

mod aliasing;
mod casts;
mod copies;
mod layouts;
mod planner;
mod threads;

use std::collections::BTreeSet;
use std::sync::Mutex;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::settings::{Isa, Route, Settings};

pub type Routes = Mutex<BTreeSet<Route>>;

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

/// The instruction sets that this CPU can run.
fn instruction_sets() -> Vec<Isa> {
    let mut sets = vec![Isa::Portable, Isa::detect()];
    sets.dedup();
    sets
}

/// Settings under which a few kilobytes count as large.
fn miniature(isa: Isa, threads: usize, stream: bool, tile_bytes: usize) -> Settings {
    Settings {
        isa,
        threads: Some(threads),
        bytes_per_thread: 64,
        stream_bytes: if stream { 0 } else { usize::MAX },
        tile_bytes,
        small_bytes: tile_bytes / 4,
        shuffle_items: 0,
        routes: None,
    }
}

/// The real settings and miniature ones, for every instruction set.
fn settings() -> impl Strategy<Value = Vec<Settings>> {
    (1..4_usize, any::<bool>(), prop_oneof![128..4096_usize, 4096..16384_usize]).prop_map(
        |(threads, stream, tile_bytes)| {
            let variants = |isa| {
                let real = Settings { isa, ..Settings::current() };
                [
                    real,
                    Settings { shuffle_items: 0, ..real },
                    miniature(isa, threads, stream, tile_bytes),
                ]
            };
            instruction_sets().into_iter().flat_map(variants).collect()
        },
    )
}

/// The routes that `work` takes.
fn routes_of(settings: Settings, work: impl FnOnce(&Settings)) -> BTreeSet<Route> {
    static ROUTES: Routes = Mutex::new(BTreeSet::new());
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    ROUTES.lock().unwrap().clear();
    work(&Settings { routes: Some(&ROUTES), ..settings });
    ROUTES.lock().unwrap().clone()
}
