//! The Python objects that this thread's JavaScript refers to.
//!
//! The collector of `@strided/buffer` releases those whose proxies are dropped.

use std::cell::RefCell;
use std::sync::Arc;

use pyo3::prelude::*;

use crate::interpreter;

/// Handles stay safe integers: 32 bits of index, under these bits of generation.
const GENERATION_MASK: u32 = (1 << 20) - 1;

struct Entry {
    object: Arc<Py<PyAny>>,
    /// The bytes that it is known to hold.
    size: i64,
}

#[derive(Default)]
struct Slot {
    generation: u32,
    entry: Option<Entry>,
}

#[derive(Default)]
struct Table {
    slots: Vec<Slot>,
    vacant: Vec<u32>,
    /// The sum of the entries' sizes.
    size: i64,
}

thread_local! {
    /// Never borrowed while Python runs, as a deleter may run JavaScript.
    static TABLE: RefCell<Table> = RefCell::default();
}

impl Table {
    fn entry(&mut self, handle: i64) -> Option<&mut Entry> {
        let slot = self.slots.get_mut(handle as u32 as usize)?;
        slot.entry.as_mut().filter(|_| i64::from(slot.generation) == handle >> 32)
    }

    fn vacate(&mut self, index: u32) -> Option<Entry> {
        let slot = &mut self.slots[index as usize];
        let entry = slot.entry.take()?;
        slot.generation = (slot.generation + 1) & GENERATION_MASK;
        self.vacant.push(index);
        self.size -= entry.size;
        Some(entry)
    }

    fn remove(&mut self, handle: i64) -> Option<Entry> {
        self.entry(handle)?;
        self.vacate(handle as u32)
    }
}

pub fn insert(object: Arc<Py<PyAny>>, size: i64) -> i64 {
    TABLE.with_borrow_mut(|table| {
        table.size += size;
        let index = table.vacant.pop().unwrap_or_else(|| {
            table.slots.push(Slot::default());
            table.slots.len() as u32 - 1
        });
        let slot = &mut table.slots[index as usize];
        slot.entry = Some(Entry { object, size });
        i64::from(slot.generation) << 32 | i64::from(index)
    })
}

pub fn get(handle: i64) -> Option<Arc<Py<PyAny>>> {
    TABLE.with_borrow_mut(|table| Some(table.entry(handle)?.object.clone()))
}

pub fn holds(handle: i64, object: &Bound<'_, PyAny>) -> bool {
    TABLE.with_borrow_mut(|table| table.entry(handle).is_some_and(|held| object.is(&*held.object)))
}

pub fn held_bytes() -> i64 {
    TABLE.with_borrow(|table| table.size)
}

pub fn release(handle: i64) {
    if let Some(entry) = TABLE.with_borrow_mut(|table| table.remove(handle)) {
        interpreter::attach(|_| drop(entry));
    }
}

/// Releases them all under one taking of the GIL.
pub fn release_all(handles: Vec<i64>) {
    discard(|table| handles.into_iter().filter_map(|handle| table.remove(handle)).collect());
}

/// Releases everything, as the environment ends.
pub fn clear() {
    discard(|table| (0..table.slots.len() as u32).filter_map(|at| table.vacate(at)).collect());
}

fn discard(remove: impl FnOnce(&mut Table) -> Vec<Entry>) {
    let entries = TABLE.with_borrow_mut(remove);
    if !entries.is_empty() {
        interpreter::attach(|_| drop(entries));
    }
}
