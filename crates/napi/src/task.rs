//! Work on the libuv pool.

use napi::bindgen_prelude::{AsyncTask, ToNapiValue, TypeName};
use napi::{Env, Task};
use strided_core::Result;
use strided_runtime::catch_panic;

use crate::js::AnyValue;
use crate::state::call;

/// Copies in flight, which hold their own references. The promise gives `null`, or the error to throw.
pub struct CopyTask(Option<Box<dyn FnMut() -> Result<()> + Send>>);

pub fn on_the_pool(work: impl FnMut() -> Result<()> + Send + 'static) -> AsyncTask<CopyTask> {
    AsyncTask::new(CopyTask(Some(Box::new(work))))
}

impl Task for CopyTask {
    type Output = Result<()>;
    type JsValue = Option<AnyValue>;

    fn compute(&mut self) -> napi::Result<Self::Output> {
        let Some(work) = &mut self.0 else { return Ok(Ok(())) };
        Ok(strided_copy::leaving_a_core_free(|| catch_panic(work)))
    }

    fn resolve(&mut self, env: Env, outcome: Self::Output) -> napi::Result<Self::JsValue> {
        // Letting go here runs a user's `release` before the promise settles.
        self.0 = None;
        let Err(error) = outcome else { return Ok(None) };
        call(&env, |state| Ok(state.error_value(error)))?.map(Some)
    }
}

/// Work that holds no memory of JavaScript's, and cannot fail.
pub struct ValueTask<T>(Option<Box<dyn FnOnce() -> T + Send>>);

pub fn value_on_the_pool<T>(work: impl FnOnce() -> T + Send + 'static) -> AsyncTask<ValueTask<T>>
where
    ValueTask<T>: Task,
{
    AsyncTask::new(ValueTask(Some(Box::new(work))))
}

impl<T: ToNapiValue + TypeName + Send + 'static> Task for ValueTask<T> {
    type Output = T;
    type JsValue = T;

    fn compute(&mut self) -> napi::Result<T> {
        self.0.take().map(|work| work()).ok_or_else(|| napi::Error::from_reason("a task ran twice"))
    }

    fn resolve(&mut self, _: Env, value: T) -> napi::Result<T> {
        Ok(value)
    }
}
