//! Numbered references that any thread can claim.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use strided_core::Allocation;

type Entries = (usize, BTreeMap<usize, Arc<Allocation>>);

/// A number is never used twice. No allocation is dropped under the lock.
#[derive(Default)]
pub struct Registry(Mutex<Entries>);

impl Registry {
    pub const fn new() -> Self {
        Self(Mutex::new((0, BTreeMap::new())))
    }

    fn lock(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn insert(&self, allocation: Arc<Allocation>) -> usize {
        let (last, entries) = &mut *self.lock();
        *last += 1;
        entries.insert(*last, allocation);
        *last
    }

    pub fn get(&self, id: usize) -> Option<Arc<Allocation>> {
        self.lock().1.get(&id).cloned()
    }

    pub fn take(&self, id: usize) -> Option<Arc<Allocation>> {
        self.lock().1.remove(&id)
    }
}
