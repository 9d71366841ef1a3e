//! The checks, broadcasting and overlap of copies.

mod support;

use strided_copy::Scalar;
use strided_core::{Code, Space};
use strided_cuda::Ordering;
use strided_runtime::Region;
use strided_runtime::transfer::{Conversion, Settings, duplicate, transfer};
use support::{bytes_of, code_of, holding, region, relabelled};

const PLAIN: Settings = Settings::plain(Ordering::Own);

fn in_parts(parts: &[(usize, usize)]) -> Settings {
    Settings { parts: Some(parts.to_vec()), ..PLAIN }
}

fn scaling(scale: &[f64], axis: usize) -> Settings {
    let uint8 = Scalar::from_dlpack(1, 8, false).unwrap();
    let (scale, bias) = (scale.to_vec(), vec![1.0]);
    Settings { conversion: Some(Conversion { dst: uint8, src: uint8, scale, bias, axis }), ..PLAIN }
}

#[test]
fn a_region_outside_its_memory_cannot_be_made() {
    for (offset, stride) in [(1, 1), (0, 2), (6, -1), (-1, 1)] {
        let outside = Region::new(holding(&[0; 8]), offset, 1, [(8, stride)]);
        assert_eq!(code_of(outside), Some(Code::Bounds));
    }
}

#[test]
fn the_source_is_broadcast_as_in_numpy() {
    let source = holding(&[1, 2, 3]);
    for (axes, expected) in [
        (&[(3, 1)][..], [1, 2, 3, 1, 2, 3]),
        (&[(2, 1), (1, 9)], [1, 1, 1, 2, 2, 2]),
        (&[(1, 9), (1, 9), (3, 1)], [1, 2, 3, 1, 2, 3]),
        (&[], [1; 6]),
    ] {
        let target = holding(&[0; 6]);
        let dst = region(&target, 0, 1, &[(2, 3), (3, 1)]);
        transfer(&dst, &region(&source, 0, 1, axes), &PLAIN).unwrap();
        assert_eq!(bytes_of(&target), expected);
    }
}

#[test]
fn a_refused_copy_writes_nothing() {
    let (target, source) = (holding(&[0; 4]), holding(&[7; 8]));
    let (dst, src) = (region(&target, 0, 1, &[(4, 1)]), region(&source, 0, 1, &[(4, 1)]));
    let readonly = relabelled(target.clone(), true, Space::Host);
    for (dst, src, settings, code) in [
        (&region(&readonly, 0, 1, &[(4, 1)]), &src, PLAIN, Code::Readonly),
        (&region(&target, 0, 1, &[(4, 0)]), &src, PLAIN, Code::Layout),
        (&dst, &region(&source, 0, 1, &[(3, 1)]), PLAIN, Code::Layout),
        (&dst, &region(&source, 0, 1, &[(2, 4), (4, 1)]), PLAIN, Code::Layout),
        (&dst, &region(&source, 0, 2, &[(4, 2)]), PLAIN, Code::Dtype),
        (&dst, &src, in_parts(&[(0, 1), (1, 1)]), Code::Dtype),
        (&dst, &src, scaling(&[1.0, 2.0], 0), Code::Dtype),
        (&dst, &src, scaling(&[1.0; 4], 1), Code::Dtype),
    ] {
        assert_eq!(code_of(transfer(dst, src, &settings)), Some(code));
        assert_eq!(bytes_of(&target), [0; 4]);
    }
}

#[test]
fn only_the_parts_of_each_item_are_written() {
    let (target, source) = (holding(&[0; 6]), holding(&[1, 2, 3, 4, 5, 6]));
    let [dst, src] = [&target, &source].map(|memory| region(memory, 0, 3, &[(2, 3)]));
    transfer(&dst, &src, &in_parts(&[(0, 1), (2, 1)])).unwrap();
    assert_eq!(bytes_of(&target), [1, 0, 3, 4, 0, 6]);
}

#[test]
fn an_earlier_part_does_not_overwrite_what_a_later_one_reads() {
    let memory = holding(&[1, 2, 3, 4, 5]);
    let (dst, src) = (region(&memory, 2, 3, &[]), region(&memory, 0, 3, &[]));
    transfer(&dst, &src, &in_parts(&[(0, 1), (2, 1)])).unwrap();
    assert_eq!(bytes_of(&memory), [1, 2, 1, 4, 3]);
}

#[test]
fn a_scale_runs_along_its_axis() {
    let (target, source) = (holding(&[0; 4]), holding(&[1, 2, 3, 4]));
    let [dst, src] = [&target, &source].map(|memory| region(memory, 0, 1, &[(2, 2), (2, 1)]));
    transfer(&dst, &src, &scaling(&[10.0, 20.0], 1)).unwrap();
    assert_eq!(bytes_of(&target), [11, 41, 31, 81]);
}

#[test]
fn a_duplicate_is_dense_and_in_c_order() {
    let transposed = region(&holding(&[1, 2, 3, 4, 5, 6]), 0, 1, &[(3, 1), (2, 3)]);
    let copy = duplicate(&transposed, Space::Host, &Ordering::Own).unwrap();
    assert_eq!(bytes_of(copy.allocation()), [1, 4, 2, 5, 3, 6]);
}

#[test]
fn device_memory_never_goes_to_the_cpu_kernels() {
    // No machine has this device, so the GPU route must fail where the CPU's would succeed.
    let target = holding(&[0; 4]);
    let on_device = relabelled(holding(&[7; 4]), false, Space::Device(999));
    let [dst, src] = [&target, &on_device].map(|memory| region(memory, 0, 1, &[(4, 1)]));
    let code = code_of(transfer(&dst, &src, &PLAIN));
    assert!(matches!(code, Some(Code::Unavailable | Code::Device)), "{code:?}");
    assert_eq!(bytes_of(&target), [0; 4]);
}
