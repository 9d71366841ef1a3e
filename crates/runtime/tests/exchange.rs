//! When an export copies, and what a token or an alias may name.

mod support;

use std::sync::Arc;

use strided_core::bridge::{Consumer, ExportRequest};
use strided_core::dlpack::{DLDataType, DLDevice, FLAG_IS_COPIED, FLAG_READ_ONLY};
use strided_core::{Code, Space};
use strided_cuda::Stream;
use strided_runtime::dlpack::{Tensor, export};
use strided_runtime::memory::host_address;
use strided_runtime::tokens;
use support::{code_of, holding, region, relabelled};

const REQUEST: ExportRequest = ExportRequest {
    stream: 0,
    has_stream: false,
    versioned: true,
    copy: -1,
    consumer: Consumer::Addon,
    device: DLDevice { device_type: 0, device_id: 0 },
};

/// Whether exporting two `uint16`s that lie `stride` bytes apart copies them, and the flags.
fn outcome(stride: isize, readonly: bool, request: ExportRequest) -> Result<(bool, u64), Code> {
    let memory = holding(&[0; 16]);
    let region = region(&memory, 8, 2, &[(2, stride)]);
    let dtype = Some(DLDataType { bits: 16, ..DLDataType::UINT8 });
    let resolve = |handle| Stream::from_handle(handle, None);
    let exported = export(&Tensor::new(region, dtype, readonly).unwrap(), &request, resolve);
    let exported = exported.map_err(|error| error.code)?;
    let (tensor, flags) = exported.tensor().unwrap();
    Ok((tensor.data as usize != memory.address() + 8, flags))
}

fn copies(stride: isize, readonly: bool, request: ExportRequest) -> Result<bool, Code> {
    outcome(stride, readonly, request).map(|(is_copy, _)| is_copy)
}

#[test]
fn an_export_copies_only_when_asked_or_forced_to() {
    let legacy = ExportRequest { versioned: false, ..REQUEST };
    let for_python = ExportRequest { consumer: Consumer::Python, ..REQUEST };
    assert_eq!(copies(-2, true, REQUEST), Ok(false));
    assert_eq!(copies(2, false, ExportRequest { copy: 1, ..REQUEST }), Ok(true));
    assert_eq!(copies(3, false, REQUEST), Ok(true));
    assert_eq!(copies(2, true, legacy), Ok(true));
    assert_eq!(copies(-2, false, for_python), Ok(true));
    assert_eq!(copies(-2, false, ExportRequest { copy: 0, ..for_python }), Ok(false));
}

#[test]
fn a_copy_that_was_not_asked_for_is_read_only_or_refused() {
    let legacy = ExportRequest { versioned: false, ..REQUEST };
    assert_eq!(outcome(3, false, REQUEST), Ok((true, FLAG_IS_COPIED | FLAG_READ_ONLY)));
    assert_eq!(outcome(3, false, ExportRequest { copy: 1, ..REQUEST }), Ok((true, FLAG_IS_COPIED)));
    assert_eq!(copies(3, false, legacy), Err(Code::Layout));
    assert_eq!(copies(3, false, ExportRequest { consumer: Consumer::Jax, ..legacy }), Ok(true));
}

#[test]
fn pytorch_gets_neither_read_only_memory_nor_a_negative_stride() {
    let request = |copy| ExportRequest { consumer: Consumer::PyTorch, copy, ..REQUEST };
    assert_eq!([-1, 0].map(|copy| copies(2, true, request(copy))), [Ok(true), Ok(false)]);
    let reversed = [-1, 0, 1].map(|copy| copies(-2, true, request(copy)));
    assert_eq!(reversed, [Err(Code::Layout), Err(Code::Layout), Ok(true)]);
    assert_eq!(copies(3, false, request(-1)), Err(Code::Layout));
}

#[test]
fn an_export_that_cannot_be_made_says_why() {
    let never = ExportRequest { copy: 0, ..REQUEST };
    let device = DLDevice { device_type: DLDevice::CUDA, device_id: 0 };
    let on_stream = ExportRequest { stream: 1, has_stream: true, ..REQUEST };
    assert_eq!(copies(3, false, never), Err(Code::Layout));
    assert_eq!(copies(2, true, ExportRequest { versioned: false, ..never }), Err(Code::Readonly));
    assert_eq!(copies(2, false, ExportRequest { device, ..REQUEST }), Err(Code::Device));
    assert_eq!(copies(2, false, on_stream), Err(Code::Protocol));
}

#[test]
fn a_token_works_once_and_only_where_it_was_made() {
    let allocation = holding(&[1]);
    let token = tokens::share(allocation.clone());
    assert_eq!(code_of(tokens::claim(&format!("0{token}"))), Some(Code::Protocol));
    assert!(Arc::ptr_eq(&tokens::claim(&token).unwrap(), &allocation));
    assert_eq!(code_of(tokens::claim(&token)), Some(Code::Closed));
    assert_eq!(Arc::strong_count(&allocation), 1);
}

#[test]
fn only_bytes_within_host_memory_have_a_host_address() {
    let memory = holding(&[0; 8]);
    assert_eq!(host_address(&memory, 2, 6), Ok(memory.address() + 2));
    assert_eq!(code_of(host_address(&memory, 3, 6)), Some(Code::Bounds));
    let on_device = relabelled(memory, false, Space::Device(0));
    assert_eq!(code_of(host_address(&on_device, 0, 8)), Some(Code::Device));
}
