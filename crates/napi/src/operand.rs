//! Regions and tensors, read from and written to the scratch array.

use std::cell::Cell;
use std::sync::Arc;

use strided_boundary::scratch::{
    AXES, HANDLE, IS_MOVABLE, ITEMSIZE, NDIM, OFFSET, READONLY, TYPE_BITS, TYPE_CODE, TYPE_LANES,
};
use strided_core::dlpack::DLDataType;
use strided_core::{Allocation, Backing, Geometry, MAX_AXES, Result, Space, bail};
use strided_runtime::dlpack::Tensor;
use strided_runtime::{Memory, Region};

use crate::backing_store::BackingStore;
use crate::handles::Handle;
use crate::js::{AnyValue, array_bytes, buffer_of, count, integer};
use crate::numbers::Numbers;
use crate::reference::{Hold, Reference};
use crate::state::State;

/// How long a region must stay valid.
#[derive(Clone, Copy, PartialEq)]
pub enum Lifetime {
    /// Until the native call returns, during which no JavaScript may run.
    Call,
    /// For as long as it lives, on any thread.
    Held,
}

/// Reads an operand. Its memory is `array` when its handle is 0.
pub fn read(state: &State, operand: usize, array: AnyValue, lifetime: Lifetime) -> Result<Region> {
    let mut region = Region::default();
    read_into(&mut region, state, operand, array, lifetime)?;
    Ok(region)
}

/// Like [`read`], into a default region, which the caller drops if this fails.
#[inline]
pub fn read_into(
    region: &mut Region,
    state: &State,
    operand: usize,
    array: AnyValue,
    lifetime: Lifetime,
) -> Result<()> {
    read_cells(region, state, state.scratch.operand(operand), || Ok(array), lifetime)
}

/// The next operand in a list, where it takes only the slots that its axes need.
#[inline]
pub fn next_cells<'a>(numbers: &mut Numbers<'a>) -> Result<&'a [Cell<f64>]> {
    let ndim = count(numbers.rest().get(NDIM).map_or(0.0, Cell::get))?;
    numbers.next_list(AXES + 2 * ndim)
}

/// Like [`read_into`], from an operand's slots.
#[inline(always)]
pub fn read_cells(
    region: &mut Region,
    state: &State,
    cells: &[Cell<f64>],
    array: impl FnOnce() -> Result<AnyValue>,
    lifetime: Lifetime,
) -> Result<()> {
    let (handle, offset) = (Handle(cells[HANDLE].get()), integer(cells[OFFSET].get())?);
    set_region(region, state, cells, handle, memory_of(state, handle, array, lifetime)?, offset)
}

/// What an operand lies in.
#[inline(always)]
pub fn memory_of(
    state: &State,
    handle: Handle,
    array: impl FnOnce() -> Result<AnyValue>,
    lifetime: Lifetime,
) -> Result<Memory> {
    Ok(match (handle == Handle::NONE, lifetime) {
        (true, Lifetime::Call) => {
            let (address, size) = array_bytes(state.env, array()?)?;
            Memory::Borrowed { address, size }
        }
        (true, Lifetime::Held) => Memory::Allocation(hold_array(state, array()?)?),
        (false, Lifetime::Call) => Memory::Allocation(state.allocation(handle)?),
        (false, Lifetime::Held) => Memory::Allocation(state.lasting_allocation(handle)?),
    })
}

/// Gives a default region the layout in `cells`, at `offset` in the [`memory_of`] `handle`.
#[inline(always)]
pub fn set_region(
    region: &mut Region,
    state: &State,
    cells: &[Cell<f64>],
    handle: Handle,
    memory: Memory,
    offset: isize,
) -> Result<()> {
    let (itemsize, ndim) = (count(cells[ITEMSIZE].get())?, count(cells[NDIM].get())?);
    if ndim > MAX_AXES {
        bail!(Layout, "{ndim} axes are more than the {MAX_AXES} allowed");
    }
    let axes = cells[AXES..][..2 * ndim].chunks_exact(2);
    let axes = axes.map(|axis| Ok((count(axis[0].get())?, integer(axis[1].get())?)));
    // SAFETY: an array is borrowed only while no JavaScript runs, and the caller heeds a failure.
    unsafe { region.set(memory, offset, itemsize, axes) }?;
    if region.space().is_device_accessible() {
        // Work on a stream outlasts the call that queued it.
        state.lasting_allocation(handle)?;
    }
    Ok(())
}

/// Wraps JavaScript's memory, which the caller has found to stay in place for as long as it is held.
fn hold_array(state: &State, array: AnyValue) -> Result<Arc<Allocation>> {
    let (address, size) = array_bytes(state.env, array)?;
    // SAFETY: it is the buffer of a typed array.
    let hold: Box<dyn Send + Sync> = match unsafe { BackingStore::of(buffer_of(state.env, array)?) }
    {
        Some(bytes) => Box::new(bytes),
        None => Box::new(Reference::new(&state.thread, array, Hold::Strong)?),
    };
    // SAFETY: the caller's finding, in `memory/holding.ts`.
    Ok(unsafe {
        Allocation::new(address, size, false, Some(Space::Host), Backing::JavaScript(hold))
    })
}

/// Reads operand 0, with its type and read-only flag.
pub fn read_tensor(state: &State, array: AnyValue) -> Result<Tensor> {
    let [code, bits, lanes, readonly, is_movable] =
        [TYPE_CODE, TYPE_BITS, TYPE_LANES, READONLY, IS_MOVABLE]
            .map(|slot| state.scratch.get(slot));
    let dtype = DLDataType { code: code as u8, bits: bits as u8, lanes: lanes as u16 };
    let region =
        read(state, 0, array, if is_movable != 0.0 { Lifetime::Call } else { Lifetime::Held })?;
    Tensor::new(region, (code >= 0.0).then_some(dtype), readonly != 0.0)
}

/// Writes the layout of operand 0, and its type.
#[inline]
pub fn write_tensor(state: &State, geometry: Geometry, offset: usize, dtype: DLDataType) {
    let cells = state.scratch.operand(0);
    cells[OFFSET].set(offset as f64);
    cells[ITEMSIZE].set(geometry.itemsize as f64);
    cells[NDIM].set(geometry.shape.len() as f64);
    let axes = geometry.shape.iter().zip(geometry.strides);
    for (axis, (&extent, &stride)) in cells[AXES..].chunks_exact(2).zip(axes) {
        axis[0].set(extent as f64);
        axis[1].set(stride as f64);
    }
    state.scratch.set(TYPE_CODE, dtype.code);
    state.scratch.set(TYPE_BITS, dtype.bits);
    state.scratch.set(TYPE_LANES, dtype.lanes);
}
