use proptest::collection::vec;
use strided_core::{Code, Geometry};

use super::check;
use crate::check_destination;

fn accepts(shape: &[usize], strides: &[isize], itemsize: usize) -> bool {
    let outcome = check_destination(&Geometry { shape, strides, itemsize });
    outcome.inspect_err(|error| assert_eq!(error.code, Code::Layout)).is_ok()
}

#[test]
fn a_destination_is_accepted_exactly_when_no_byte_is_shared() {
    check(10_000, (vec((0..5_usize, -40..40_isize), 0..5), 1..4_usize), |(axes, itemsize)| {
        let mut offsets = vec![0];
        for &(extent, stride) in &axes {
            let along =
                |&offset: &isize| (0..extent as isize).map(move |index| offset + index * stride);
            offsets = offsets.iter().flat_map(along).collect();
        }
        offsets.sort_unstable();
        let distinct = offsets.windows(2).all(|pair| pair[1] - pair[0] >= itemsize as isize);
        let (shape, strides): (Vec<_>, Vec<_>) = axes.into_iter().unzip();
        assert_eq!(accepts(&shape, &strides, itemsize), distinct);
    });
}

#[test]
fn interleaved_layouts_are_decided_at_any_size() {
    assert!(accepts(&[3, 2], &[2, 3], 1));
    assert!(!accepts(&[4, 3], &[2, 3], 1));
    assert!(accepts(&[1 << 40, 2], &[2, 3], 1));
    assert!(accepts(&[100_003, 100_000], &[100_000, 100_003], 1));
    assert!(!accepts(&[100_004, 100_001], &[100_000, 100_003], 1));
}

#[test]
fn broadcast_and_partly_overlapping_elements_are_refused() {
    assert!(!accepts(&[2, 3], &[0, 4], 4));
    assert!(!accepts(&[2], &[3], 4));
    assert!(accepts(&[1, 3], &[0, 4], 4));
    assert!(accepts(&[0, 3], &[0, 0], 4));
}
