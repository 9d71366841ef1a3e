//! The table of references that one environment's JavaScript owners hold.

use std::sync::Arc;

use napi::bindgen_prelude::{FromNapiValue, ToNapiValue};
use napi::sys::{napi_env, napi_value};
use strided_core::{Allocation, Result, bail};

use crate::js::AnyValue;
use crate::reference::Reference;
use crate::weak::Weak;

const INDEX_BITS: u32 = 26;
const LAST_GENERATION: u64 = (1 << (53 - INDEX_BITS)) - 1;

/// A slot's index and generation, so that a stale handle never finds a later entry.
#[derive(Clone, Copy, PartialEq)]
pub struct Handle(pub f64);

impl Handle {
    /// No entry has this one.
    pub const NONE: Self = Self(0.0);
}

impl FromNapiValue for Handle {
    unsafe fn from_napi_value(env: napi_env, value: napi_value) -> napi::Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { f64::from_napi_value(env, value) }.map(Self)
    }
}

impl ToNapiValue for Handle {
    unsafe fn to_napi_value(env: napi_env, handle: Self) -> napi::Result<napi_value> {
        // SAFETY: the caller's promise.
        unsafe { f64::to_napi_value(env, handle.0) }
    }
}

/// One counted reference.
#[derive(Clone)]
pub struct Entry {
    pub allocation: Arc<Allocation>,
    /// The object that keeps external memory valid. It is held weakly until the memory is used
    /// beyond one call.
    pub keep_alive: Option<Arc<Reference>>,
}

impl From<Arc<Allocation>> for Entry {
    fn from(allocation: Arc<Allocation>) -> Self {
        Self { allocation, keep_alive: None }
    }
}

struct Slot {
    generation: u64,
    entry: Option<Entry>,
    /// The object that stands for the entry, once the collector watches it.
    owner: Option<Weak>,
}

#[derive(Default)]
pub struct Handles {
    slots: Vec<Slot>,
    free: Vec<usize>,
}

impl Handles {
    /// Gives the entry back if the table is full, so that it is dropped outside any borrow.
    pub fn insert(&mut self, entry: Entry) -> std::result::Result<Handle, Entry> {
        let index = match self.free.pop() {
            Some(index) => index,
            None if self.slots.len() >> INDEX_BITS != 0 => return Err(entry),
            None => {
                self.slots.push(Slot { generation: 0, entry: None, owner: None });
                self.slots.len() - 1
            }
        };
        let slot = &mut self.slots[index];
        (slot.generation, slot.entry) = (slot.generation + 1, Some(entry));
        Ok(Handle((slot.generation << INDEX_BITS | index as u64) as f64))
    }

    fn index_of(&self, handle: Handle) -> Option<usize> {
        let handle = handle.0 as u64;
        let index = (handle & ((1 << INDEX_BITS) - 1)) as usize;
        (self.slots.get(index)?.generation == handle >> INDEX_BITS).then_some(index)
    }

    pub fn get(&self, handle: Handle) -> Result<&Entry> {
        match self.index_of(handle).and_then(|index| self.slots[index].entry.as_ref()) {
            Some(entry) => Ok(entry),
            None => bail!(Closed, "this memory is closed; retain() it to outlive its owner"),
        }
    }

    /// A stale handle is ignored.
    pub fn set_owner(&mut self, handle: Handle, owner: Weak) {
        if let Some(index) = self.index_of(handle).filter(|&at| self.slots[at].entry.is_some()) {
            self.slots[index].owner = Some(owner);
        }
    }

    /// `None` once the handle has been released, or its owner collected.
    pub fn owner_of(&self, handle: Handle) -> Option<AnyValue> {
        self.slots[self.index_of(handle)?].owner.as_ref()?.target()
    }

    /// `None` for a stale handle.
    pub fn remove(&mut self, handle: Handle) -> Option<Entry> {
        let index = self.index_of(handle)?;
        let slot = &mut self.slots[index];
        let entry = slot.entry.take()?;
        if slot.generation < LAST_GENERATION {
            self.free.push(index);
        }
        slot.owner = None;
        Some(entry)
    }
}
