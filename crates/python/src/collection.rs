//! The functions by which JavaScript collects cycles through both heaps. `calls/cycles.ts` calls them.

use std::cell::RefCell;
use std::sync::Arc;

use napi::Env;
use napi_derive::napi;
use strided_boundary::python_tag as tag;

use crate::javascript::Kept;
use crate::values::{Output, cycles, from_python};

thread_local! {
    /// The callbacks of the last mirror.
    static MIRRORED: RefCell<Vec<Arc<Kept>>> = RefCell::default();
}

fn list(items: impl IntoIterator<Item = Output>) -> Output {
    Output::Tagged(tag::LIST, items.into_iter().collect())
}

/// Three lists of pairs, laid flat: an object and one that it holds; a position in `handles` and its
/// object; an object and the callback that it is.
#[napi(catch_unwind)]
pub fn find_cycles(handles: Vec<i64>) -> Output {
    from_python::run(|py| {
        let mirror = cycles::mirror_of(py, &handles)?;
        let number = |number: usize| Output::Number(number as f64);
        let pairs = |pairs: Vec<_>| list(pairs.into_iter().flat_map(|(a, b)| [a, b].map(number)));
        MIRRORED.set(mirror.callbacks.iter().map(|(_, kept)| kept.clone()).collect());
        let callback =
            |(at, kept)| [number(at), Output::Tagged(tag::KEPT, vec![Output::Kept(kept)])];
        let callbacks = list(mirror.callbacks.into_iter().flat_map(callback));
        Ok(list([pairs(mirror.edges), pairs(mirror.proxies), callbacks]))
    })
}

/// Leaves the callbacks that were just found to the mirror.
#[napi(catch_unwind)]
pub fn loosen_callbacks(env: &Env) {
    MIRRORED.with_borrow(|all| all.iter().for_each(|kept| kept.hold_weakly(env)));
}

/// Holds those that are left again, and returns whether any has been collected.
#[napi(catch_unwind)]
pub fn tighten_callbacks(env: &Env) -> bool {
    let all = MIRRORED.take();
    all.iter().for_each(|kept| kept.hold_again(env));
    all.iter().any(|kept| kept.is_collected())
}
