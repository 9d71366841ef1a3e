//! The rules of `__dlpack__`.

use strided_core::bridge::ExportRequest;
use strided_core::dlpack::{self, DLDevice, Export, Managed};
use strided_core::{Result, Space, bail};
use strided_cuda::{Device, Ordering, Stream};

use super::decide::{Decision, decide};
use super::tensor::Tensor;
use crate::transfer::duplicate;

/// Exports `tensor`. `resolve` turns a handle into a stream.
pub fn export(
    tensor: &Tensor,
    request: &ExportRequest,
    resolve: impl FnOnce(usize) -> Result<Stream>,
) -> Result<Managed> {
    let Some(dtype) = tensor.dtype else {
        bail!(
            Dtype,
            "DLPack cannot carry record, text, date, opaque or byte-swapped data; use the array \
             interface, field(), or copy({{ dtype }})"
        );
    };
    let source = &tensor.region;
    let space = target_space(source.space, request.device)?;
    let ordering = consumer_ordering(space, request, resolve)?;
    let Decision { copies, readonly } = decide(tensor, space, request)?;
    let is_copied_already = tensor.is_stand_in && readonly;
    let copy =
        (copies && !is_copied_already).then(|| duplicate(source, space, &ordering)).transpose()?;
    let region = copy.as_ref().unwrap_or(source);
    let allocation = region.allocation();

    if let Ordering::On(stream) = &ordering {
        let on_device = if let Space::Device(id) = space { &stream.on_device(id) } else { stream };
        strided_cuda::hand_to(allocation, on_device)?;
    }
    // A consumer that names no stream may be about to read on the host, as NumPy does.
    if !request.has_stream && space.is_host_accessible() {
        strided_cuda::prepare_host_access(allocation)?;
    }
    dlpack::export(Export {
        allocation: allocation.clone(),
        offset: region.address.wrapping_sub(allocation.address()) as isize,
        geometry: region.geometry(),
        dtype,
        device: space.to_dlpack(),
        versioned: request.versioned,
        readonly,
        copied: copies,
    })
}

fn target_space(own: Space, wanted: DLDevice) -> Result<Space> {
    if wanted.device_type == 0 || wanted == own.to_dlpack() {
        return Ok(own);
    }
    if wanted == Space::Host.to_dlpack() {
        return Ok(Space::Host);
    }
    // Most libraries know no device type for these two, but every GPU can address them.
    if matches!(own, Space::Pinned | Space::Managed(_)) && wanted.device_type == DLDevice::CUDA {
        return Device::get(wanted.device_id).map(|device| Space::Device(device.id()));
    }
    bail!(
        Device,
        "cannot export {own:?} memory to DLPack device ({}, {}); ask for its own device or the \
         CPU (1, 0), or copy() it with that device's memory resource",
        wanted.device_type,
        wanted.device_id
    )
}

fn consumer_ordering(
    space: Space,
    request: &ExportRequest,
    resolve: impl FnOnce(usize) -> Result<Stream>,
) -> Result<Ordering> {
    const LEGACY: usize = 1;
    match request.has_stream.then_some(request.stream) {
        None | Some(-1) if space == Space::Host => Ok(Ordering::Own),
        None => resolve(LEGACY).map(Ordering::On),
        // Only the consumer goes unordered: a copy made for it still follows the pending work.
        Some(-1) => Ok(Ordering::Own),
        Some(stream) if space == Space::Host => {
            bail!(Protocol, "an export to the CPU takes no stream, but got {stream}; leave it out")
        }
        Some(stream @ 1..) => resolve(stream as usize).map(Ordering::On),
        Some(stream) => bail!(
            Protocol,
            "DLPack forbids stream {stream}; pass 1 (legacy), 2 (per-thread), a handle or -1"
        ),
    }
}
