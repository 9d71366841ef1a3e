//! Copies containers for JavaScript, and refuses those that it has no room for.

use std::collections::HashMap;
use std::sync::Arc;

use pyo3::exceptions::PyRecursionError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyFrozenSet, PyList, PyMapping, PySet, PyTuple};
use strided_boundary::limits::{
    CONTAINER_BYTES, HANDLE_BYTES, MAX_BYTES, MAX_DEPTH, MAX_VALUES, VALUE_BYTES,
};
use strided_boundary::python_tag as tag;
use strided_core::Code;

use super::{Output, from_python};
use crate::interpreter::package::{self, Helper, refusal};
use crate::types;

/// V8's limit for a `Map` or a `Set`, and about that for the properties of an object.
const MOST_ENTRIES: usize = 1 << 23;

/// A part that costs this much is remembered, so that using it again is counted but not repeated.
const WORTH_REMEMBERING: usize = 2048;

#[derive(Clone, Copy, Default)]
struct Cost {
    values: usize,
    /// Priced as by `heapCost` in `memory/heap.ts`.
    heap: usize,
    /// In strings, byte strings and large integers.
    bytes: usize,
}

impl Cost {
    fn with(self, other: Self, combine: fn(usize, usize) -> usize) -> Self {
        Self {
            values: combine(self.values, other.values),
            heap: combine(self.heap, other.heap),
            bytes: combine(self.bytes, other.bytes),
        }
    }

    fn of_items(count: usize, lists: usize, bytes: usize) -> Self {
        let heap = count.saturating_mul(VALUE_BYTES);
        let heap = heap.saturating_add(lists.saturating_mul(CONTAINER_BYTES));
        Self { values: count, heap, bytes }
    }
}

struct Part<'py> {
    /// It keeps the address from being used again.
    _source: Bound<'py, PyAny>,
    output: Arc<Output>,
    cost: Cost,
    depth: usize,
}

struct Copier<'py> {
    py: Python<'py>,
    spent: Cost,
    room: usize,
    parts: HashMap<usize, Part<'py>>,
}

/// `value` with its containers by value too, if that fills at most `room` bytes of heap.
pub fn deep(value: Bound<'_, PyAny>, room: usize) -> PyResult<Output> {
    Copier { py: value.py(), spent: Cost::default(), room, parts: HashMap::new() }.copy(value, 0)
}

impl<'py> Copier<'py> {
    fn refuse<T>(&self, limit: String) -> PyResult<T> {
        let message = format!(
            "this value is past the limit for JavaScript values, of {limit}; view an array with \
             StridedMemoryView.from(), or convert a part"
        );
        Err(refusal(self.py, Code::OutOfMemory, message))
    }

    /// Gives what will have been spent after `cost`, if that is allowed.
    fn check(&self, cost: Cost) -> PyResult<Cost> {
        match self.spent.with(cost, usize::saturating_add) {
            total if total.heap > self.room => self.refuse("half the free heap".into()),
            total if total.values > MAX_VALUES => self.refuse(format!("{MAX_VALUES} values")),
            total if total.bytes >= MAX_BYTES => self.refuse(format!("{MAX_BYTES} bytes")),
            total => Ok(total),
        }
    }

    /// Counts one value, which has this much of the heap and of the bytes besides.
    fn spend(&mut self, heap: usize, bytes: usize) -> PyResult<()> {
        self.spent = self.check(Cost { values: 1, heap: VALUE_BYTES + heap, bytes })?;
        Ok(())
    }

    fn copy(&mut self, value: Bound<'py, PyAny>, depth: usize) -> PyResult<Output> {
        if depth > MAX_DEPTH {
            return Err(PyRecursionError::new_err(format!(
                "cannot convert a value that holds itself or nests more than {MAX_DEPTH} deep"
            )));
        }
        let address = value.as_ptr() as usize;
        if let Some(part) = self.parts.get(&address).filter(|part| depth <= part.depth) {
            self.spent = self.check(part.cost)?;
            return Ok(Output::Shared(part.output.clone()));
        }
        let before = self.spent;
        let output = self.copy_new(&value, depth)?;
        let cost = self.spent.with(before, usize::wrapping_sub);
        if cost.heap + cost.bytes < WORTH_REMEMBERING {
            return Ok(output);
        }
        let output = Arc::new(output);
        self.parts.insert(address, Part { _source: value, output: output.clone(), cost, depth });
        Ok(Output::Shared(output))
    }

    fn copy_new(&mut self, value: &Bound<'py, PyAny>, depth: usize) -> PyResult<Output> {
        if let Some(primitive) = from_python::primitive(value)? {
            match &primitive {
                Output::BigInt(big) => self.spend_long(8 * big.words.len()),
                Output::String(text) => self.spend_long(text.len()),
                // A long string, or one with a lone surrogate, which is on the heap only if short.
                Output::Tagged(..) => {
                    let bytes = 2 * value.len()?;
                    self.spend(HANDLE_BYTES + bytes.min(2 << 20), bytes)
                }
                _ => self.spend(0, 0),
            }?;
            return Ok(primitive);
        }
        if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
            return self.copy_items(tag::LIST, value, depth);
        }
        if value.is_instance_of::<PySet>() || value.is_instance_of::<PyFrozenSet>() {
            self.spend_entries(value.len()?)?;
            return self.copy_items(tag::SET, value, depth);
        }
        if value.is_instance_of::<PyDict>() || value.cast::<PyMapping>().is_ok() {
            self.spend_entries(value.len()?)?;
            let items = package::call(self.py, Helper::FLAT_ITEMS, (value,))?;
            return self.copy_items(tag::DICT, &items, depth);
        }
        if let Ok(bytes) = value.cast::<PyBytes>() {
            self.spend(HANDLE_BYTES, bytes.as_bytes().len())?;
            return Ok(Output::Tagged(tag::BYTES, vec![Output::Bytes(bytes.as_bytes().to_vec())]));
        }
        let info = types::info(value)?;
        if info.date {
            self.spend(HANDLE_BYTES, 0)?;
            let time = package::call(self.py, Helper::MILLISECONDS_OF, (value,))?;
            let date = |time| Output::Tagged(tag::DATE, vec![Output::Number(time)]);
            return Ok(time.extract::<Option<f64>>()?.map_or(Output::None, date));
        }
        // Its plain form is built whole, so the size of that is checked first.
        let size = package::call(self.py, Helper::PLAIN_SIZE, (value,))?;
        let (count, lists, bytes) = size.extract()?;
        self.check(Cost::of_items(count, lists, bytes))?;
        let plain = package::call(self.py, Helper::PLAIN, (value,))?;
        if !plain.is(value) {
            return self.copy(plain, depth + 1);
        }
        drop(plain);
        self.spend(HANDLE_BYTES, 0)?;
        from_python::of_other_type(info, value.clone())
    }

    /// Counts a string or a bigint.
    fn spend_long(&mut self, bytes: usize) -> PyResult<()> {
        self.spend(VALUE_BYTES + bytes, bytes)
    }

    fn spend_entries(&mut self, count: usize) -> PyResult<()> {
        if count > MOST_ENTRIES {
            return self.refuse(format!("{MOST_ENTRIES} entries in a dict or a set"));
        }
        self.spend(CONTAINER_BYTES * (1 + count), 0)
    }

    fn copy_items(
        &mut self,
        kind: u32,
        items: &Bound<'py, PyAny>,
        depth: usize,
    ) -> PyResult<Output> {
        let count = items.len()?;
        self.check(Cost::of_items(count, 1, 0))?;
        self.spend(CONTAINER_BYTES, 0)?;
        let mut copies = Vec::with_capacity(count);
        for item in items.try_iter()? {
            copies.push(self.copy(item?, depth + 1)?);
        }
        Ok(Output::Tagged(kind, copies))
    }
}
