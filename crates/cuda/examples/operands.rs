//! Joins several device arrays, each on its own stream, in one operation, and prints the result.
//!
//! `test/cuda/simulated/operands.test.ts` runs it on the simulated driver, which runs only the work
//! that has been waited for. A missing wait therefore shows as a wrong byte or a violation.

use std::sync::Arc;

use strided_core::{Allocation, Result, Space};
use strided_cuda::{Device, Operation, Ordering, Side, Stream, allocate, copy};

const PARTS: usize = 20;

fn on_device<'a>(allocation: &'a Arc<Allocation>, offset: usize) -> Side<'a> {
    Side { allocation: Some(allocation), address: allocation.address() + offset, strides: &[1] }
}

/// One byte on a stream of its own, with the write of `value` still pending.
fn part(device: &'static Device, value: u8) -> Result<Arc<Allocation>> {
    let part = allocate(Space::Device(0), 1, Some(Stream::create(device)?))?;
    fill(&part, value).map(|()| part)
}

fn fill(part: &Arc<Allocation>, value: u8) -> Result<()> {
    let source = Side { allocation: None, address: &raw const value as usize, strides: &[0] };
    // SAFETY: each side is one byte of live memory.
    unsafe { copy(&[1], 1, on_device(part, 0), source, None, Ordering::Own, Some(false)) }
}

fn main() -> Result<()> {
    let device = Device::get(0)?;
    let parts = (1..=PARTS as u8).map(|value| part(device, value)).collect::<Result<Vec<_>>>()?;
    let whole = allocate(Space::Device(0), PARTS, Some(Stream::create(device)?))?;

    let operands = std::iter::once(&whole).chain(&parts).map(Arc::as_ref);
    Operation::run(device, operands, &Ordering::Own, false, |_| {
        // Unordered copies run on the stream of `whole`, and wait for nothing themselves.
        parts.iter().enumerate().try_for_each(|(at, part)| {
            let (to, from) = (on_device(&whole, at), on_device(part, 0));
            // SAFETY: each side is one byte of live memory.
            unsafe { copy(&[1], 1, to, from, None, Ordering::Unordered, Some(false)) }
        })
    })?;

    // Neither later writes to the parts nor freeing them may overtake the operation.
    for part in parts.into_iter().rev() {
        fill(&part, 0)?;
        strided_cuda::prepare_host_access(&part)?;
    }
    let mut bytes = [0_u8; PARTS];
    let host = Side { allocation: None, address: bytes.as_mut_ptr() as usize, strides: &[1] };
    // SAFETY: each side is `PARTS` bytes of live memory.
    unsafe { copy(&[PARTS], 1, host, on_device(&whole, 0), None, Ordering::Own, None) }?;
    println!("{bytes:?}");
    Ok(())
}
