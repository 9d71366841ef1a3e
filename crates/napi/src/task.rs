//! Work on the libuv pool.

use napi::bindgen_prelude::{AsyncTask, ToNapiValue, TypeName};
use napi::{Env, Task};
use strided_core::Result;
use strided_runtime::{Job, catch_panic};

use crate::js::AnyValue;
use crate::state::call;

/// A job in flight, which holds its own references. The promise gives `null`, or the error to throw.
pub struct JobTask(Option<Box<dyn Job>>);

pub fn on_the_pool(job: Box<dyn Job>) -> AsyncTask<JobTask> {
    AsyncTask::new(JobTask(Some(job)))
}

impl Task for JobTask {
    type Output = Result<()>;
    type JsValue = Option<AnyValue>;

    fn compute(&mut self) -> napi::Result<Self::Output> {
        let Some(job) = &mut self.0 else { return Ok(Ok(())) };
        Ok(strided_copy::leaving_a_core_free(|| catch_panic(|| job.run())))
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
