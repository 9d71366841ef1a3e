//! Allocations, host blocks and bounds checks.

mod support;

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use strided_core::bridge::Failure;
use strided_core::{Allocation, Code, Error, Geometry, Release, Space, StreamOrder, host};

fn allocation(release: impl FnOnce() + Send + Sync + 'static) -> Arc<Allocation> {
    // SAFETY: no bytes are claimed.
    unsafe { Allocation::new(0, 0, false, None, support::on_free(release)) }
}

fn counted() -> (Arc<Allocation>, Arc<AtomicUsize>) {
    let releases = Arc::new(AtomicUsize::new(0));
    let counter = releases.clone();
    (allocation(move || _ = counter.fetch_add(1, SeqCst)), releases)
}

#[test]
fn the_last_holder_releases_once_on_whichever_thread() {
    let (allocation, releases) = counted();
    let holders = [(); 4].map(|()| allocation.clone());
    drop(allocation);
    assert_eq!(releases.load(SeqCst), 0);
    for thread in holders.map(|holder| std::thread::spawn(|| drop(holder))) {
        thread.join().unwrap();
    }
    assert_eq!(releases.load(SeqCst), 1);
}

#[test]
fn a_long_chain_is_released_on_a_small_stack() {
    let (first, releases) = counted();
    let last = (0..50_000).fold(first, |earlier, _| allocation(|| drop(earlier)));
    let thread = std::thread::Builder::new().stack_size(128 << 10).spawn(|| drop(last));
    thread.unwrap().join().unwrap();
    assert_eq!(releases.load(SeqCst), 1);
}

#[test]
fn a_stream_decides_when_the_release_runs() {
    struct Later(Arc<Mutex<Option<Release>>>);
    impl StreamOrder for Later {
        fn release(&self, free: Release) {
            *self.0.lock().unwrap() = Some(free);
        }
    }
    let ((allocation, releases), slot) = (counted(), Arc::new(Mutex::new(None)));
    allocation.order().get_or_init(|| Box::new(Later(slot.clone())));
    drop(allocation);
    assert_eq!(releases.load(SeqCst), 0);
    slot.lock().unwrap().take().unwrap()();
    assert_eq!(releases.load(SeqCst), 1);
}

#[test]
fn the_space_is_asked_for_until_it_is_known() {
    let allocation = allocation(|| ());
    let failure = || Err(Error::new(Code::Cuda, "no answer"));
    assert!(allocation.space_or_locate(failure).is_err());
    assert_eq!(allocation.space_or_locate(|| Ok(Space::Pinned)), Ok(Space::Pinned));
    assert_eq!(allocation.space_or_locate(failure), Ok(Space::Pinned));
}

#[test]
fn host_blocks_are_aligned_zeroed_and_writable_to_their_end() {
    for size in [0, 1, 63, 64, 4097, (4 << 20) - 1, 4 << 20] {
        let allocation = host::allocate(size, true).unwrap();
        assert_eq!((allocation.address() % host::ALIGNMENT, allocation.size()), (0, size));
        // SAFETY: the allocation holds `size` initialised, writable bytes.
        let bytes =
            unsafe { std::slice::from_raw_parts_mut(allocation.address() as *mut u8, size) };
        assert!(*bytes == *vec![0; size]);
        bytes.fill(0xff);
    }
}

#[test]
fn a_block_too_large_is_an_error() {
    for size in [1 << 52, isize::MAX as usize, usize::MAX] {
        assert_eq!(host::allocate(size, false).err().unwrap().code, Code::OutOfMemory);
    }
}

#[test]
fn a_failure_keeps_its_code_when_the_message_is_cut() {
    let mut failure = Failure::default();
    failure.set(&Error::new(Code::Dtype, "é".repeat(1000)));
    assert!(failure.text().starts_with("ERR_DTYPE: éé") && failure.text().len() < 512);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_bounds_check_agrees_with_visiting_every_element(
        axes in prop::collection::vec((0..4_usize, -12..12_isize), 0..4),
        itemsize in 1..6_usize,
        offset in -4..40_isize,
    ) {
        let (shape, strides): (Vec<_>, Vec<_>) = axes.iter().copied().unzip();
        let starts = axes.iter().fold(vec![offset], |starts, &(extent, stride)| {
            let along = |start| (0..extent as isize).map(move |index| start + index * stride);
            starts.into_iter().flat_map(along).collect()
        });
        let geometry = Geometry { shape: &shape, strides: &strides, itemsize };
        for size in 0..150 {
            let fits = starts.iter().all(|&start| start >= 0 && start as usize + itemsize <= size);
            prop_assert_eq!(geometry.check_within(offset, size).is_ok(), fits);
        }
    }
}
