//! The Python objects that this thread's JavaScript refers to.
//!
//! Finalizers only run when the event loop turns, so a synchronous loop would pile up what it
//! drops. A weak N-API reference, however, is seen to be empty as soon as the collector has run.
//! So each object has one to its proxy, V8 is told the object's size, and each new object first
//! checks a weakly held sentinel to see whether there has been a collection to sweep up after.

use std::cell::RefCell;
use std::ptr::null_mut;
use std::sync::Arc;

use napi::bindgen_prelude::Object;
use napi::{Env, JsValue, Result, check_status, sys};
use pyo3::prelude::*;

use crate::runtime;
use crate::weight::LEAST_WEIGHT;

/// Handles stay safe integers: 32 bits of index, under these bits of generation.
const GENERATION_MASK: u32 = (1 << 20) - 1;

/// V8 collects for every 64 MiB that it is told of, and takes a while to. This halves the backlog.
const OVERSTATEMENT: i64 = 2;

const MANY_OBJECTS: i64 = 1 << 15;

/// A weak reference of this thread's environment.
struct Weak(sys::napi_ref);

impl Weak {
    fn new(env: Env, target: Object<'_>) -> Result<Self> {
        let mut reference = null_mut();
        // SAFETY: the object is live, and of this environment.
        let status =
            unsafe { sys::napi_create_reference(env.raw(), target.raw(), 0, &mut reference) };
        check_status!(status).map(|()| Self(reference))
    }

    fn is_collected(&self, env: Env) -> bool {
        let mut value = null_mut();
        // SAFETY: the reference is of this thread, and only `delete` ends it.
        let status = unsafe { sys::napi_get_reference_value(env.raw(), self.0, &mut value) };
        status == sys::Status::napi_ok && value.is_null()
    }

    fn delete(self, env: Env) {
        // SAFETY: the reference is of this thread, and is consumed.
        unsafe { sys::napi_delete_reference(env.raw(), self.0) };
    }
}

struct Entry {
    object: Arc<Py<PyAny>>,
    /// Bytes that V8 has been told of, once there is a proxy.
    weight: i64,
    proxy: Option<Weak>,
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
    sentinel: Option<Weak>,
    /// The weight of the entries that have a proxy.
    reported: i64,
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
        self.reported -= entry.proxy.as_ref().map_or(0, |_| entry.weight);
        Some(entry)
    }

    fn vacate_where(&mut self, chosen: impl Fn(&Entry) -> bool) -> Vec<Entry> {
        let mut entries = Vec::new();
        for index in 0..self.slots.len() {
            if self.slots[index].entry.as_ref().is_some_and(&chosen) {
                entries.extend(self.vacate(index as u32));
            }
        }
        entries
    }
}

pub fn insert(object: Arc<Py<PyAny>>, weight: i64) -> i64 {
    TABLE.with_borrow_mut(|table| {
        let index = table.vacant.pop().unwrap_or_else(|| {
            table.slots.push(Slot::default());
            table.slots.len() as u32 - 1
        });
        let slot = &mut table.slots[index as usize];
        slot.entry = Some(Entry { object, weight, proxy: None });
        i64::from(slot.generation) << 32 | i64::from(index)
    })
}

pub fn get(handle: i64) -> Option<Arc<Py<PyAny>>> {
    TABLE.with_borrow_mut(|table| Some(table.entry(handle)?.object.clone()))
}

pub fn holds(handle: i64, object: &Bound<'_, PyAny>) -> bool {
    TABLE.with_borrow_mut(|table| table.entry(handle).is_some_and(|held| object.is(&*held.object)))
}

pub fn track(env: Env, handle: i64, proxy: Object<'_>) -> Result<()> {
    // Looking at a weak reference holds its target until the scope ends. That must be before the
    // collection that the new weight may start.
    env.run_in_scope(|| {
        let is_due =
            |table: &Table| table.sentinel.as_ref().is_none_or(|weak| weak.is_collected(env));
        if TABLE.with_borrow(is_due) { sweep(env) } else { Ok(()) }
    })?;
    let proxy = Weak::new(env, proxy)?;
    let weight = TABLE.with_borrow_mut(|table| {
        let live = (table.slots.len() - table.vacant.len()) as i64;
        let entry = table.entry(handle)?;
        entry.proxy = Some(proxy);
        // Each collection costs a pass over all objects, so many small ones count for less each.
        let divisor = if entry.weight <= LEAST_WEIGHT { 1 + live / MANY_OBJECTS } else { 1 };
        entry.weight = entry.weight * OVERSTATEMENT / divisor;
        let weight = entry.weight;
        table.reported += weight;
        Some(weight)
    });
    env.adjust_external_memory(weight.unwrap_or(0)).map(drop)
}

pub fn held_bytes() -> i64 {
    TABLE.with_borrow(|table| table.reported / OVERSTATEMENT)
}

pub fn release(env: Env, handle: i64) {
    let entry = TABLE.with_borrow_mut(|table| {
        table.entry(handle)?;
        table.vacate(handle as u32)
    });
    if let Some(entry) = entry {
        discard(env, [entry]);
    }
}

pub fn sweep(env: Env) -> Result<()> {
    let sentinel = Weak::new(env, Object::new(&env)?)?;
    let collected = TABLE.with_borrow_mut(|table| {
        if let Some(old) = table.sentinel.replace(sentinel) {
            old.delete(env);
        }
        table.vacate_where(|entry| entry.proxy.as_ref().is_some_and(|weak| weak.is_collected(env)))
    });
    discard(env, collected);
    Ok(())
}

/// Releases everything, as the environment ends.
pub fn clear(env: Env) {
    let (sentinel, entries) =
        TABLE.with_borrow_mut(|table| (table.sentinel.take(), table.vacate_where(|_| true)));
    if let Some(sentinel) = sentinel {
        sentinel.delete(env);
    }
    discard(env, entries);
}

fn discard(env: Env, mut entries: impl AsMut<[Entry]>) {
    if entries.as_mut().is_empty() {
        return;
    }
    let mut weight = 0;
    for entry in entries.as_mut() {
        if let Some(proxy) = entry.proxy.take() {
            proxy.delete(env);
            weight += entry.weight;
        }
    }
    if weight != 0 {
        // It fails only when the environment is ending, and then the count no longer matters.
        let _ = env.adjust_external_memory(-weight);
    }
    runtime::attach(|_| drop(entries));
}
