//! Tells the garbage collector of each allocation that this thread's JavaScript holds.
//!
//! A holder of any part keeps all of it alive, so all of it is reported. But it is reported once,
//! or each slice of a large block would start a collection.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use napi::sys::napi_env;
use strided_core::Allocation;

use crate::js::report_memory;

pub struct Charges {
    env: napi_env,
    /// How many [`Charge`]s each allocation has.
    counts: RefCell<HashMap<*const Allocation, usize>>,
}

/// One holder's share in having an allocation reported.
pub struct Charge {
    charges: Rc<Charges>,
    /// It keeps the address from being used again.
    allocation: Weak<Allocation>,
    size: i64,
    /// Whether it was this one that had it reported.
    pub is_first: bool,
}

impl Charges {
    pub fn new(env: napi_env) -> Rc<Self> {
        Rc::new(Self { env, counts: RefCell::default() })
    }

    /// This may run the collector, and so other libraries' finalizers.
    pub fn add(self: &Rc<Self>, allocation: &Arc<Allocation>) -> Charge {
        let mut counts = self.counts.borrow_mut();
        let count = *counts.entry(Arc::as_ptr(allocation)).and_modify(|n| *n += 1).or_insert(1);
        drop(counts);
        let size = allocation.weight() as i64;
        let is_first = count == 1;
        if is_first {
            report_memory(self.env, size);
        }
        Charge { charges: self.clone(), allocation: Arc::downgrade(allocation), size, is_first }
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        let (mut counts, key) = (self.charges.counts.borrow_mut(), self.allocation.as_ptr());
        match counts.get_mut(&key) {
            Some(count @ 2..) => *count -= 1,
            _ => {
                counts.remove(&key);
                drop(counts);
                report_memory(self.charges.env, -self.size);
            }
        }
    }
}
