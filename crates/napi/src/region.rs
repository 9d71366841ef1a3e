//! An array's elements in memory, checked against the size of that memory.

use std::sync::Arc;

use smallvec::SmallVec;
use strided_core::{Allocation, Geometry, MAX_AXES, Result, Space, bail};

use crate::js::{Value, array_bytes, count, integer};
use crate::reference::{Hold, Reference};
use crate::scratch::HEADER;
use crate::state::State;

pub type Axes<T> = SmallVec<[T; 8]>;

/// How long a region must stay valid.
#[derive(Clone, Copy, PartialEq)]
pub enum Lifetime {
    /// Until the native call returns, during which no JavaScript may run.
    Call,
    /// For as long as it lives, on any thread.
    Held,
}

#[derive(Clone, Default)]
pub struct Region {
    /// `None` for JavaScript's memory with [`Lifetime::Call`].
    pub allocation: Option<Arc<Allocation>>,
    pub space: Space,
    /// The address of element zero.
    pub address: usize,
    pub shape: Axes<usize>,
    pub strides: Axes<isize>,
    pub itemsize: usize,
}

impl Region {
    /// Reads an operand from the scratch buffer. Its memory is `array` when its handle is 0.
    pub fn read(state: &State, operand: usize, array: Value, lifetime: Lifetime) -> Result<Self> {
        let mut region = Self::default();
        region.load(state, operand, array, lifetime)?;
        Ok(region)
    }

    /// Like [`Self::read`], into a default region, which spares a small copy the cost of moving it.
    #[inline]
    pub fn load(
        &mut self,
        state: &State,
        operand: usize,
        array: Value,
        lifetime: Lifetime,
    ) -> Result<()> {
        let cells = state.scratch.operand(operand);
        let (handle, offset) = (cells[0].get(), integer(cells[1].get())?);
        let (itemsize, ndim) = (count(cells[2].get())?, count(cells[3].get())?);
        if ndim > MAX_AXES {
            bail!(Layout, "{ndim} axes are more than the {MAX_AXES} allowed");
        }
        self.itemsize = itemsize;
        for axis in cells[HEADER..][..2 * ndim].chunks_exact(2) {
            self.shape.push(count(axis[0].get())?);
            self.strides.push(integer(axis[1].get())?);
        }

        let (base, size) = if handle == 0.0 {
            let (base, size) = array_bytes(state.env, array)?;
            if lifetime == Lifetime::Held {
                self.allocation = Some(pin(state, array, base, size)?);
            }
            (base, size)
        } else {
            let allocation = self.allocation.insert(state.allocation(handle)?);
            self.space = match allocation.known_space() {
                Some(space) => space,
                None => strided_cuda::space_of(allocation)?,
            };
            // Work on a stream outlasts the call that queued it.
            if lifetime == Lifetime::Held || self.space.is_device_accessible() {
                state.escape(handle)?;
            }
            (allocation.address(), allocation.size())
        };
        self.geometry().check_within(offset, size)?;
        self.address = base.wrapping_add_signed(offset);
        Ok(())
    }

    pub fn geometry(&self) -> Geometry<'_> {
        Geometry { shape: &self.shape, strides: &self.strides, itemsize: self.itemsize }
    }

    /// The allocation of a [`Lifetime::Held`] region.
    pub fn held(&self) -> &Arc<Allocation> {
        self.allocation.as_ref().expect("a held region has an allocation")
    }
}

/// Wraps JavaScript's memory. The caller marks it untransferable before any other code runs.
fn pin(state: &State, array: Value, address: usize, size: usize) -> Result<Arc<Allocation>> {
    let array = Reference::new(&state.home, array, Hold::Strong)?;
    let release = Box::new(|| drop(array));
    // SAFETY: the reference and the mark keep the bytes in place, but for the documented holes.
    Ok(unsafe { Allocation::new(address, size, false, Some(Space::Host), release) })
}
