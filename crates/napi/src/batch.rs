//! Bindings for operations other than a copy, which may have any number of operands.
//!
//! Each takes one `Float64Array`, laid out as its reader says, and an array of the typed arrays of
//! those operands that have no handle, in order.

use std::cell::Cell;
use std::ptr::null_mut;

use napi::bindgen_prelude::AsyncTask;
use napi::{Env, sys};
use napi_derive::napi;
use strided_core::Result;
use strided_cuda::Ordering;
use strided_cuda::program::LaunchShape;
use strided_runtime::Region;
use strided_runtime::batch::Batch;
use strided_runtime::compare::is_equal_on_gpu;
use strided_runtime::launch::{Arguments, ArrayParameter};
use strided_runtime::take::Take;
use strided_runtime::transfer::Settings;

use crate::copy_settings::{read_scalar, read_settings};
use crate::cuda::HeldKernel;
use crate::handles::Handle;
use crate::js::{AnyValue, check, integer};
use crate::numbers::Numbers;
use crate::operand::{self, Lifetime};
use crate::state::{State, call};
use crate::stream::{StreamArgument, ordering_of};
use crate::task::{CopyTask, on_the_pool};

struct Reader<'a> {
    state: &'a State,
    numbers: Numbers<'a>,
    arrays: AnyValue,
    arrays_read: u32,
    lifetime: Lifetime,
    /// Whether a GPU can reach any operand so far. Otherwise a stream needs no driver.
    on_device: bool,
}

impl<'a> Reader<'a> {
    fn new(
        state: &'a State,
        numbers: &'a AnyValue,
        arrays: AnyValue,
        lifetime: Lifetime,
    ) -> Result<Self> {
        let numbers = Numbers::of(state, numbers)?;
        Ok(Self { state, numbers, arrays, arrays_read: 0, lifetime, on_device: false })
    }

    fn operand(&mut self) -> Result<Region> {
        let mut region = Region::default();
        self.read_operand(&mut region).map(|_| region)
    }

    /// Gives the operand's slots.
    fn read_operand(&mut self, region: &mut Region) -> Result<&'a [Cell<f64>]> {
        let (state, lifetime) = (self.state, self.lifetime);
        let cells = operand::next_cells(&mut self.numbers)?;
        operand::read_cells(region, state, cells, || self.next_array(), lifetime)?;
        self.on_device |= region.space().is_device_accessible();
        Ok(cells)
    }

    fn next_array(&mut self) -> Result<AnyValue> {
        let (env, mut array) = (self.state.env, null_mut());
        // SAFETY: the value is live, and the output is writable. A plain array has no getters.
        let status =
            unsafe { sys::napi_get_element(env, self.arrays.0, self.arrays_read, &mut array) };
        self.arrays_read += 1;
        check(status, "read an operand").map(|()| AnyValue(array))
    }

    /// Call it after the last operand.
    fn ordering(&self, stream: Option<StreamArgument>) -> Result<Ordering> {
        ordering_of(self.state, stream.filter(|_| self.on_device))
    }

    fn settings(&mut self, ordering: Ordering) -> Result<Settings> {
        let mut settings = read_settings(&mut self.numbers, ordering)?;
        if self.lifetime == Lifetime::Held {
            settings.blocking = Some(true);
        }
        Ok(settings)
    }

    /// The destination, the source and the indices; the axis; whether the destination is new; the
    /// indices' type; the settings.
    fn take(mut self, stream: Option<StreamArgument>) -> Result<Take> {
        let (dst, src, indices) = (self.operand()?, self.operand()?, self.operand()?);
        let (axis, is_new) = (self.numbers.next_count()?, self.numbers.next_count()? == 1);
        let index_type = read_scalar(self.numbers.next_list(3)?)?;
        let settings = self.settings(self.ordering(stream)?)?;
        Ok(Take { dst, src, axis, indices, index_type, settings, is_new })
    }

    /// The grid, the block and the shared bytes; a count of arguments; and for each whether it is an
    /// array. A scalar's 16 bytes follow; or whether the array is a view, whether it is written, and it.
    fn launch(&mut self) -> Result<(LaunchShape, Arguments)> {
        let mut sizes = [0; 7];
        sizes
            .iter_mut()
            .try_for_each(|size| self.numbers.next_count().map(|count| *size = count))?;
        let [x, y, z, width, height, depth, shared_bytes] = sizes;
        let mut arguments = Arguments::default();
        for _ in 0..self.numbers.next_count()? {
            let (is_array, pair) = (self.numbers.next_count()? == 1, self.numbers.next_list(2)?);
            let pair = [pair[0].get(), pair[1].get()];
            if is_array {
                let [is_view, is_written] = pair.map(|flag| flag == 1.0);
                arguments.add_array(self.operand()?, ArrayParameter { is_view, is_written })?;
            } else {
                arguments.add_scalar(pair.map(f64::to_bits));
            }
        }
        Ok((
            LaunchShape { grid: [x, y, z], block: [width, height, depth], shared_bytes },
            arguments,
        ))
    }

    /// The destination; a count of settings; the settings; the axis; a count of series; the series.
    fn batch(mut self, stream: Option<StreamArgument>) -> Result<Batch> {
        let dst = self.operand()?;
        let mut ranges = vec![(0, 0); dst.geometry().shape.len()];
        let settings = (0..self.numbers.next_count()?).map(|_| self.settings(Ordering::Own));
        let mut batch = Batch::new(dst, settings.collect::<Result<_>>()?)?;
        let axis = self.numbers.next_count()?;
        for _ in 0..self.numbers.next_count()? {
            self.series(&mut batch, &mut ranges, axis)?;
        }
        batch.order(&self.ordering(stream)?);
        Ok(batch)
    }

    /// The first source; a start and an extent for each axis of the destination; the index of the
    /// settings; a count of sources; and the handle and offset of each but the first.
    fn series(
        &mut self,
        batch: &mut Batch,
        ranges: &mut [(usize, usize)],
        axis: usize,
    ) -> Result<()> {
        let (state, lifetime, mut src) = (self.state, self.lifetime, Region::default());
        let layout = self.read_operand(&mut src)?;
        for range in &mut *ranges {
            *range = (self.numbers.next_count()?, self.numbers.next_count()?);
        }
        let settings = self.numbers.next_count()?;
        let first = batch.add(&mut src, ranges, settings, axis)?;
        for later in 1..self.numbers.next_count()? {
            let place = self.numbers.next_list(2)?;
            let (handle, offset) = (Handle(place[0].get()), integer(place[1].get())?);
            let memory = operand::memory_of(state, handle, || self.next_array(), lifetime)?;
            ranges[axis].0 += ranges[axis].1;
            let left = match &first {
                Some(first) => batch.add_run(first, later, memory, offset),
                None => Some(memory),
            };
            if let Some(memory) = left {
                operand::set_region(&mut src, state, layout, handle, memory, offset)?;
                self.on_device |= src.space().is_device_accessible();
                batch.add(&mut src, ranges, settings, axis)?;
            }
        }
        Ok(())
    }
}

/// Copies the rows that indices pick. Further arguments are kept from the collector until it returns.
#[napi(
    ts_args_type = "numbers: Float64Array, arrays: object[], stream: StreamArgument | undefined, ...keepAlive: object[]"
)]
pub fn take(
    env: &Env,
    numbers: AnyValue,
    arrays: AnyValue,
    stream: Option<StreamArgument>,
) -> napi::Result<()> {
    call(env, |state| Reader::new(state, &numbers, arrays, Lifetime::Call)?.take(stream)?.run())
}

/// The same, on the libuv pool.
#[napi(ts_return_type = "Promise<Error | null>")]
pub fn take_async(
    env: &Env,
    numbers: AnyValue,
    arrays: AnyValue,
    stream: Option<StreamArgument>,
) -> napi::Result<AsyncTask<CopyTask>> {
    call(env, |state| {
        let take = Reader::new(state, &numbers, arrays, Lifetime::Held)?.take(stream)?;
        Ok(on_the_pool(move || take.run()))
    })
}

/// Copies sources into boxes of one destination. Further arguments are kept as for `take`.
#[napi(
    ts_args_type = "numbers: Float64Array, arrays: object[], stream: StreamArgument | undefined, ...keepAlive: object[]"
)]
pub fn copy_parts(
    env: &Env,
    numbers: AnyValue,
    arrays: AnyValue,
    stream: Option<StreamArgument>,
) -> napi::Result<()> {
    call(env, |state| Reader::new(state, &numbers, arrays, Lifetime::Call)?.batch(stream)?.run())
}

/// The same, on the libuv pool.
#[napi(ts_return_type = "Promise<Error | null>")]
pub fn copy_parts_async(
    env: &Env,
    numbers: AnyValue,
    arrays: AnyValue,
    stream: Option<StreamArgument>,
) -> napi::Result<AsyncTask<CopyTask>> {
    call(env, |state| {
        let mut batch = Reader::new(state, &numbers, arrays, Lifetime::Held)?.batch(stream)?;
        Ok(on_the_pool(move || batch.run()))
    })
}

/// Reads two operands and their type. Gives `null` unless one GPU has both. Further arguments are kept as for `take`.
#[napi(ts_args_type = "numbers: Float64Array, arrays: object[], ...keepAlive: object[]")]
pub fn compare_on_gpu(
    env: &Env,
    numbers: AnyValue,
    arrays: AnyValue,
) -> napi::Result<Option<bool>> {
    call(env, |state| {
        let mut reader = Reader::new(state, &numbers, arrays, Lifetime::Call)?;
        let (a, b) = (reader.operand()?, reader.operand()?);
        is_equal_on_gpu(&a, &b, read_scalar(reader.numbers.next_list(3)?)?)
    })
}

/// Queues a kernel. The caller has held the arguments against its parameters.
#[napi(
    ts_args_type = "kernel: HeldKernel, numbers: Float64Array, arrays: object[], stream: StreamArgument | undefined, ...keepAlive: object[]"
)]
pub fn launch(
    env: &Env,
    kernel: &HeldKernel,
    numbers: AnyValue,
    arrays: AnyValue,
    stream: Option<StreamArgument>,
) -> napi::Result<()> {
    call(env, |state| {
        let (shape, arguments) = Reader::new(state, &numbers, arrays, Lifetime::Call)?.launch()?;
        // SAFETY: the caller's promise.
        unsafe { arguments.launch(kernel, &shape, &ordering_of(state, stream)?) }
    })
}
