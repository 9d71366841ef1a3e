use crate::Job;
use crate::plan::{Axis, Kind, Plan};

const DST: usize = 1 << 20;
const SRC: usize = 1 << 30;

fn plan_at(
    src: usize,
    shape: &[usize],
    dst_strides: &[isize],
    src_strides: &[isize],
    size: usize,
) -> Plan {
    Plan::new(
        &Job { shape, dst: DST as *mut u8, dst_strides, src: src as *const u8, src_strides },
        size,
    )
}

fn plan(shape: &[usize], dst_strides: &[isize], src_strides: &[isize], size: usize) -> Plan {
    plan_at(SRC, shape, dst_strides, src_strides, size)
}

#[test]
fn axes_that_are_dense_on_both_sides_become_one_item() {
    let reversed = plan(&[2, 1, 3], &[-4, 99, 8], &[-4, 0, 8], 4);
    assert_eq!((reversed.kind(), reversed.itemsize()), (Kind::Memcpy, 24));
    assert_eq!((reversed.dst(), reversed.src()), (DST - 4, SRC - 4));
}

#[test]
fn a_crop_is_a_gather_of_rows() {
    let crop = plan(&[5, 7, 3], &[21, 3, 1], &[-300, 3, 1], 1);
    assert_eq!((crop.kind(), crop.itemsize(), crop.bytes()), (Kind::Gather, 21, 105));
    assert_eq!(crop.axes(), [Axis { extent: 5, dst: 21, src: -300 }]);
    assert_eq!(crop.src_span(), SRC - 1200..SRC + 21);
    assert_eq!(crop.dst_span(), DST..DST + 105);
}

#[test]
fn plans_are_classified_by_where_the_source_moves_fastest() {
    assert_eq!(plan(&[9, 0], &[1, 1], &[1, 1], 1).kind(), Kind::Empty);
    assert_eq!(plan(&[9, 9], &[9, 1], &[1, 9], 1).kind(), Kind::Transpose { axis: 1 });
    assert_eq!(plan(&[9, 3], &[3, 1], &[1, 9], 1).kind(), Kind::Interleave);
    assert_eq!(plan(&[3, 9], &[9, 1], &[1, 3], 1).kind(), Kind::Deinterleave { axis: 1 });
    assert_eq!(plan(&[9, 9], &[9, 1], &[1, 0], 1).kind(), Kind::Gather);
}

#[test]
fn fields_of_one_record_and_halves_of_one_image_do_not_overlap() {
    let fields = |offset| plan_at(DST + offset, &[100], &[12], &[12], 4).overlaps();
    assert_eq!([3, 4, 8, 9].map(fields), [true, false, false, true]);
    let halves = |offset| plan_at(DST + offset, &[9, 8], &[16, 1], &[16, 1], 1).overlaps();
    assert_eq!([7, 8, 9].map(halves), [true, false, true]);
}

#[test]
fn a_broadcast_source_is_staged_once() {
    assert_eq!(plan(&[1000, 3], &[12, 4], &[0, 8], 4).staging_size(), 12);
}
