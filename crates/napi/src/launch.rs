//! Bindings for work on arrays that only a GPU does.

use napi::Env;
use napi_derive::napi;
use strided_core::Result;
use strided_cuda::program::LaunchShape;
use strided_runtime::compare::is_equal_on_gpu;
use strided_runtime::launch::{Arguments, ArrayParameter};

use crate::copy_settings::read_scalar;
use crate::cuda::HeldKernel;
use crate::js::AnyValue;
use crate::operand::Lifetime;
use crate::reader::Reader;
use crate::state::call;
use crate::stream::{StreamArgument, ordering_of};

/// The grid, the block and the shared bytes; a count of arguments; and for each whether it is an
/// array. A scalar's 16 bytes follow; or whether the array is a view, whether it is written, and it.
fn read_launch(reader: &mut Reader) -> Result<(LaunchShape, Arguments)> {
    let mut sizes = [0; 7];
    sizes.iter_mut().try_for_each(|size| reader.numbers.next_count().map(|count| *size = count))?;
    let [x, y, z, width, height, depth, shared_bytes] = sizes;
    let mut arguments = Arguments::default();
    for _ in 0..reader.numbers.next_count()? {
        let (is_array, pair) = (reader.numbers.next_count()? == 1, reader.numbers.next_list(2)?);
        let pair = [pair[0].get(), pair[1].get()];
        if is_array {
            let [is_view, is_written] = pair.map(|flag| flag == 1.0);
            arguments.add_array(reader.operand()?, ArrayParameter { is_view, is_written })?;
        } else {
            arguments.add_scalar(pair.map(f64::to_bits));
        }
    }
    Ok((LaunchShape { grid: [x, y, z], block: [width, height, depth], shared_bytes }, arguments))
}

/// Reads two operands and their type. Gives `null` unless one GPU has both. Further arguments are
/// kept from the collector until it returns.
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
        let (shape, arguments) =
            read_launch(&mut Reader::new(state, &numbers, arrays, Lifetime::Call)?)?;
        // SAFETY: the caller's promise.
        unsafe { arguments.launch(kernel, &shape, &ordering_of(state, stream)?) }
    })
}
