//! Bindings for operations of more than two operands.
//!
//! Each takes one `Float64Array`, laid out as its reader says, and an array of the typed arrays of
//! those operands that have no handle, in order.

use std::ptr::null_mut;

use napi::bindgen_prelude::AsyncTask;
use napi::{Env, sys};
use napi_derive::napi;
use strided_core::Result;
use strided_cuda::Ordering;
use strided_runtime::Region;
use strided_runtime::batch::Batch;
use strided_runtime::take::Take;
use strided_runtime::transfer::Settings;

use crate::copy_settings::{read_scalar, read_settings};
use crate::js::{AnyValue, check};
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
        self.read_operand(&mut region).map(|()| region)
    }

    #[inline]
    fn read_operand(&mut self, region: &mut Region) -> Result<()> {
        let Self { state, numbers, arrays, arrays_read, .. } = self;
        let next_array = || {
            let mut array = null_mut();
            // SAFETY: the value is live, and the output is writable. A plain array has no getters.
            let status =
                unsafe { sys::napi_get_element(state.env, arrays.0, *arrays_read, &mut array) };
            *arrays_read += 1;
            check(status, "read an operand").map(|()| AnyValue(array))
        };
        operand::read_next(region, state, numbers, next_array, self.lifetime)?;
        self.on_device |= region.space().is_device_accessible();
        Ok(())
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

    /// The destination; a count of settings; the settings; a count of parts; and for each its source,
    /// a start and an extent for each axis of the destination, and the index of its settings.
    fn batch(mut self, stream: Option<StreamArgument>) -> Result<Batch> {
        let dst = self.operand()?;
        let mut ranges = vec![(0, 0); dst.geometry().shape.len()];
        let settings = (0..self.numbers.next_count()?).map(|_| self.settings(Ordering::Own));
        let mut batch = Batch::new(dst, settings.collect::<Result<_>>()?)?;
        let mut src = Region::default();
        for _ in 0..self.numbers.next_count()? {
            self.read_operand(&mut src)?;
            for range in &mut ranges {
                *range = (self.numbers.next_count()?, self.numbers.next_count()?);
            }
            batch.add(&mut src, &ranges, self.numbers.next_count()?)?;
        }
        batch.order(&self.ordering(stream)?);
        Ok(batch)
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
