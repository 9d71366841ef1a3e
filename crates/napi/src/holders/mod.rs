//! The list of holders that JavaScript may drop, and the sweep that lets go for those that it has.
//!
//! Finalizers run only when the event loop turns, so none is used: each holder can be asked whether
//! it is gone. `memory/collector.ts` in `@strided/buffer` decides when to collect and sweep.

mod alias;
mod payload;

use std::cell::RefCell;
use std::mem::take;
use std::ptr::null_mut;
use std::rc::{self, Rc};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use napi::bindgen_prelude::ToNapiValue;
use napi::sys::{self, napi_env};
use strided_core::Result;

pub use self::alias::{ALIASES, Alias};
pub use self::payload::Payload;
use crate::handles::{Handle, Handles};
use crate::js::{AnyValue, check};
use crate::reference::{Hold, JsThread, Reference};
use crate::weak::Weak;

/// V8 moves an object out of its young generation when it has survived two collections. An
/// `ArrayBuffer`'s bytes are let go in the background, and so may be seen only after a third.
const YOUNG_SWEEPS: usize = 3;

pub enum Holder {
    /// The table of handles has the weak reference, so that closing the owner ends it.
    Owner(Handle),
    Capsule(Weak, #[expect(dead_code, reason = "it is only dropped")] Payload),
    Alias(Alias),
    /// It holds something that this addon does not know. The function is given the number.
    Other(Weak, Rc<Reference>, f64),
}

impl Holder {
    fn is_gone(&self, handles: &Handles) -> bool {
        match self {
            Self::Owner(handle) => handles.owner_of(*handle).is_none(),
            Self::Capsule(weak, _) | Self::Other(weak, ..) => weak.target().is_none(),
            Self::Alias(alias) => alias.is_gone(),
        }
    }
}

/// Aliases whose thread has ended, and whose buffer another thread may have been sent.
static ORPHANS: Mutex<Vec<Alias>> = Mutex::new(Vec::new());

fn sweep_orphans(more: Vec<Alias>) {
    let mut orphans = ORPHANS.lock().unwrap_or_else(PoisonError::into_inner);
    orphans.extend(more);
    let gone: Vec<_> = orphans.extract_if(.., |alias| alias.is_gone()).collect();
    // Letting go can run any code.
    drop(orphans);
    drop(gone);
}

pub fn orphan_count() -> usize {
    ORPHANS.lock().unwrap_or_else(PoisonError::into_inner).len()
}

/// Sweeps until only `count` orphans are left. V8 may still be letting go, in the background, of the
/// buffers that a worker dropped last, and no sweep need ever follow that worker's end. Those that
/// were sent to another thread stay, and so the wait has a limit.
pub fn wait_for_orphans(count: usize) {
    let start = Instant::now();
    while orphan_count() > count && start.elapsed() < Duration::from_millis(250) {
        std::thread::sleep(Duration::from_millis(1));
        sweep_orphans(Vec::new());
    }
}

#[derive(Default)]
pub struct Holders {
    /// By the number of sweeps that they have survived. The last list is the old generation.
    ages: RefCell<[Vec<Holder>; YOUNG_SWEEPS + 1]>,
    /// Each lasts as long as a holder that names it.
    releasers: RefCell<Vec<rc::Weak<Reference>>>,
}

impl Holders {
    pub fn add(&self, holder: Holder) {
        self.ages.borrow_mut()[0].push(holder);
    }

    pub fn count(&self) -> usize {
        self.ages.borrow().iter().map(Vec::len).sum()
    }

    /// The one reference to a function, by which a sweep groups its numbers into one call.
    pub fn releaser(
        &self,
        env: napi_env,
        thread: &std::sync::Arc<JsThread>,
        function: AnyValue,
    ) -> Result<Rc<Reference>> {
        let is_it = |known: &Rc<Reference>| {
            let mut is_same = false;
            // SAFETY: both values are live, and this is a native call on their thread.
            unsafe { sys::napi_strict_equals(env, known.value().0, function.0, &mut is_same) };
            is_same
        };
        let mut releasers = self.releasers.borrow_mut();
        if let Some(known) = releasers.iter().filter_map(rc::Weak::upgrade).find(is_it) {
            return Ok(known);
        }
        let new = Rc::new(Reference::new(thread, function, Hold::Strong)?);
        releasers.retain(|known| known.strong_count() > 0);
        releasers.push(Rc::downgrade(&new));
        Ok(new)
    }

    /// The living holders that `releaser` lets go for.
    pub fn released_by(&self, releaser: &Rc<Reference>) -> Vec<AnyValue> {
        let target = |holder: &Holder| match holder {
            Holder::Other(weak, own, _) if Rc::ptr_eq(own, releaser) => weak.target(),
            _ => None,
        };
        self.ages.borrow().iter().flatten().filter_map(target).collect()
    }

    /// Takes out the holders that are gone, oldest first. The others grow older.
    fn take_gone(&self, handles: &Handles, includes_old: bool) -> Vec<Holder> {
        let (ages, mut gone) = (&mut *self.ages.borrow_mut(), Vec::new());
        for age in (0..YOUNG_SWEEPS + usize::from(includes_old)).rev() {
            gone.extend(ages[age].extract_if(.., |holder| holder.is_gone(handles)));
            if let [these, older, ..] = &mut ages[age..] {
                older.append(these);
            }
        }
        gone
    }

    /// Lets go for each holder that is gone. That can run any code, JavaScript included.
    pub fn sweep(
        &self,
        env: napi_env,
        handles: &RefCell<Handles>,
        includes_old: bool,
    ) -> Result<()> {
        let gone = self.take_gone(&handles.borrow(), includes_old);
        let mut calls: Vec<(Rc<Reference>, Vec<f64>)> = Vec::new();
        for holder in gone {
            match holder {
                Holder::Owner(handle) => {
                    let removed = handles.borrow_mut().remove(handle);
                    drop(removed);
                }
                Holder::Other(_, releaser, number) => {
                    match calls.iter_mut().find(|(known, _)| Rc::ptr_eq(known, &releaser)) {
                        Some((_, numbers)) => numbers.push(number),
                        None => calls.push((releaser, vec![number])),
                    }
                }
                Holder::Capsule(..) | Holder::Alias(_) => {}
            }
        }
        sweep_orphans(Vec::new());
        calls.into_iter().try_for_each(|(releaser, numbers)| {
            // SAFETY: this is a native call on the function's thread, and the values are live.
            let status = unsafe {
                let function = releaser.value().0;
                let list = Vec::to_napi_value(env, numbers).unwrap_or(function);
                sys::napi_call_function(env, function, function, 1, &list, null_mut())
            };
            check(status, "release what has been collected")
        })
    }
}

impl Drop for Holders {
    fn drop(&mut self) {
        let aliases = take(self.ages.get_mut()).into_iter().flatten().filter_map(|holder| {
            if let Holder::Alias(alias) = holder { Some(alias) } else { None }
        });
        sweep_orphans(aliases.collect());
    }
}
