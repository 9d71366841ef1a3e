//! Copies between the host and a device.
//!
//! The packed form takes the host's axis order. So the CPU only ever closes gaps, pinned memory without
//! gaps needs no CPU at all, and the GPU does the transposing and broadcasting of an upload.

use std::ffi::c_void;

use strided_copy::plan::Plan;
use strided_core::Result;

use super::on_device;
use super::packed::{AxisOrder, PackedCopy, Rearrangement};
use super::staging::{self, StagingBuffer};
use crate::Event;
use crate::driver::call;
use crate::operation::{Operation, Temporary};

/// The most device memory that a transfer borrows at a time, for rearranging or casting.
pub const LARGEST_TEMPORARY: usize = 64 << 20;

/// How a transfer is cut up: the size of a piece, and where on the device it is rearranged.
fn route<'a>(
    operation: &'a Operation,
    packing: &PackedCopy,
    staged: bool,
    dense_on_device: bool,
) -> Result<(usize, Option<Temporary<'a>>)> {
    let limit = match (staged, dense_on_device) {
        (true, _) => staging::LARGEST,
        (false, false) => LARGEST_TEMPORARY,
        (false, true) => usize::MAX,
    };
    let temporary =
        (!dense_on_device).then(|| operation.temporary(packing.size().min(limit))).transpose()?;
    Ok((limit, temporary))
}

/// # Safety
/// The plan is in bounds, from host memory to memory of the operation's device, whose context is current.
/// A `pinned` source outlives the operation's work.
pub unsafe fn upload(operation: &Operation, plan: &Plan, pinned: bool) -> Result<()> {
    let packing = PackedCopy::new(plan, AxisOrder::Source);
    let staged = !pinned || !packing.is_source_dense();
    if pinned && staged {
        // The CPU is about to read what the operation is still waiting for.
        operation.stream.synchronize()?;
    }
    // SAFETY: the caller's promise; no stream writes a staged source.
    if staged && unsafe { try_memset(operation, plan) }? {
        return Ok(());
    }
    let (limit, temporary) = route(operation, &packing, staged, packing.is_destination_dense())?;
    let temporary = temporary.as_ref().map(Temporary::address);
    packing.split(limit, &mut |piece| {
        let size = piece.size();
        let buffer = staged.then(|| StagingBuffer::new(operation, size)).transpose()?;
        let from = buffer.as_ref().map_or(piece.source(), |buffer| buffer.address);
        let to = temporary.unwrap_or(piece.destination());
        // SAFETY: the caller's promise, and the buffer and the temporary memory each hold a piece.
        unsafe {
            if staged {
                piece.pack(from).run_on_host()?;
            }
            call!(cuMemcpyHtoDAsync_v2(
                to as u64,
                from as *const c_void,
                size,
                operation.stream.raw()
            ))?;
            drop(buffer);
            temporary.map_or(Ok(()), |_| on_device::rearrange(operation, &piece.unpack(to).plan()))
        }
    })
}

/// Does a gapless fill whose pattern repeats within 4 bytes, which then needs no transfer.
///
/// # Safety
/// As for [`upload`], and the CPU may read the source now.
unsafe fn try_memset(operation: &Operation, plan: &Plan) -> Result<bool> {
    let itemsize = plan.itemsize();
    if !matches!(plan.axes(), [axis] if axis.src == 0 && axis.dst as usize == itemsize) {
        return Ok(false);
    }
    // SAFETY: the source is one item of host memory.
    let item = unsafe { std::slice::from_raw_parts(plan.src() as *const u8, itemsize) };
    let fits = |&period: &usize| {
        (itemsize | plan.dst()).is_multiple_of(period)
            && item[period..] == item[..itemsize - period]
    };
    let Some(period) = [1, 2, 4].into_iter().find(fits) else { return Ok(false) };
    let word = u32::from_le_bytes(std::array::from_fn(|byte| item[byte % period]));
    let (to, count, stream) = (plan.dst() as u64, plan.bytes() / period, operation.stream.raw());
    // SAFETY: the destination is `count` aligned words.
    unsafe {
        match period {
            1 => call!(cuMemsetD8Async(to, word as u8, count, stream)),
            2 => call!(cuMemsetD16Async(to, word as u16, count, stream)),
            _ => call!(cuMemsetD32Async(to, word, count, stream)),
        }
    }?;
    Ok(true)
}

/// A piece on its way into a staging buffer.
struct PendingDownload<'a> {
    piece: PackedCopy,
    buffer: StagingBuffer<'a>,
    received: Event,
}

impl PendingDownload<'_> {
    /// # Safety
    /// The piece's destination is host memory, in bounds.
    unsafe fn deliver(self) -> Result<()> {
        self.received.synchronize()?;
        // SAFETY: the caller's promise. The operation has waited for whatever used the destination.
        unsafe { self.piece.unpack(self.buffer.address).run_on_host() }?;
        self.buffer.finish();
        Ok(())
    }
}

/// # Safety
/// The plan is in bounds, to host memory from memory of the operation's device, whose context is current.
/// A `pinned` destination outlives the operation's work.
pub unsafe fn download(operation: &Operation, plan: &Plan, pinned: bool) -> Result<()> {
    let packing = PackedCopy::new(plan, AxisOrder::Destination);
    let staged = !pinned || !packing.is_destination_dense();
    let (limit, temporary) = route(operation, &packing, staged, packing.is_source_dense())?;
    let temporary = temporary.as_ref().map(Temporary::address);
    // The CPU delivers each piece while the next one crosses the bus.
    let mut previous = None;
    packing.split(limit, &mut |piece| {
        let size = piece.size();
        let buffer = staged.then(|| StagingBuffer::new(operation, size)).transpose()?;
        let to = buffer.as_ref().map_or(piece.destination(), |buffer| buffer.address);
        let from = temporary.unwrap_or(piece.source());
        // SAFETY: the caller's promise, and the buffer and the temporary memory each hold a piece.
        unsafe {
            if temporary.is_some() {
                on_device::rearrange(operation, &piece.pack(from).plan())?;
            }
            call!(cuMemcpyDtoHAsync_v2(
                to as *mut c_void,
                from as u64,
                size,
                operation.stream.raw()
            ))?;
            let Some(buffer) = buffer else { return Ok(()) };
            let pending = PendingDownload { piece, buffer, received: operation.stream.mark()? };
            previous.replace(pending).map_or(Ok(()), |pending| pending.deliver())
        }
    })?;
    // SAFETY: the caller's promise.
    previous.map_or(Ok(()), |pending| unsafe { pending.deliver() })
}

fn run_of(dst: usize, src: usize, size: usize) -> Plan {
    Rearrangement::new(std::iter::empty(), size, dst, src).plan()
}

/// Puts plain data, of one byte or more, on the device for the operation's kernels.
pub fn upload_bytes<'a, T: Copy>(operation: &'a Operation, data: &[T]) -> Result<Temporary<'a>> {
    let _entered = operation.context.enter()?;
    let temporary = operation.temporary(size_of_val(data))?;
    let plan = run_of(temporary.address(), data.as_ptr() as usize, size_of_val(data));
    // SAFETY: both sides have that size, and pageable memory has been read by the return.
    unsafe { upload(operation, &plan, false) }.map(|()| temporary)
}

/// Waits for the operation's work, and reads 8 bytes.
///
/// # Safety
/// They are memory of the operation's device, whose context is current.
pub unsafe fn download_word(operation: &Operation, address: usize) -> Result<u64> {
    let mut word = 0_u64;
    // SAFETY: the caller's promise, and pageable memory has been written by the return.
    unsafe { download(operation, &run_of(&raw mut word as usize, address, 8), false) }?;
    Ok(word)
}
