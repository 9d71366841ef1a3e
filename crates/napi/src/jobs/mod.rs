//! Bindings that run a job, at once or on the libuv pool. A module here reads each type of job.

mod copy;
mod file;
mod parts;
mod picture;
mod take;

use napi::Env;
use napi::bindgen_prelude::AsyncTask;
use napi_derive::napi;
use strided_boundary::job::{COPY, DEQUANTISE, FILE, PARTS, RESIZE, TAKE, YUV};
use strided_core::{Result, bail};
use strided_runtime::Job;

use crate::js::AnyValue;
use crate::operand::Lifetime;
use crate::reader::Reader;
use crate::state::call;
use crate::stream::StreamArgument;
use crate::task::{JobTask, on_the_pool};

/// The type, whether it blocks, and then what that type reads.
fn read(mut reader: Reader, stream: Option<StreamArgument>) -> Result<Box<dyn Job>> {
    let reader = &mut reader;
    let job_type = reader.numbers.next_count()?;
    reader.blocks = reader.numbers.next_count()? == 1 || reader.lifetime == Lifetime::Held;
    Ok(match job_type {
        COPY => Box::new(copy::read(reader, stream)?),
        TAKE => Box::new(take::read(reader, stream)?),
        PARTS => Box::new(parts::read(reader, stream)?),
        FILE => Box::new(file::read(reader)?),
        DEQUANTISE => Box::new(file::read_dequantise(reader)?),
        RESIZE => Box::new(picture::read_resize(reader)?),
        YUV => Box::new(picture::read_yuv(reader)?),
        _ => bail!(Argument, "there is no job of type {job_type}"),
    })
}

/// Runs a job. Further arguments are kept from the collector until it returns.
#[napi(
    ts_args_type = "numbers: Float64Array, arrays: object[], stream: StreamArgument | undefined, ...keepAlive: object[]"
)]
pub fn run_job(
    env: &Env,
    numbers: AnyValue,
    arrays: AnyValue,
    stream: Option<StreamArgument>,
) -> napi::Result<()> {
    call(env, |state| read(Reader::new(state, &numbers, arrays, Lifetime::Call)?, stream)?.run())
}

/// The same, on the libuv pool. The promise gives `null`, or the error to throw.
#[napi(ts_return_type = "Promise<Error | null>")]
pub fn start_job(
    env: &Env,
    numbers: AnyValue,
    arrays: AnyValue,
    stream: Option<StreamArgument>,
) -> napi::Result<AsyncTask<JobTask>> {
    call(env, |state| {
        read(Reader::new(state, &numbers, arrays, Lifetime::Held)?, stream).map(on_the_pool)
    })
}
