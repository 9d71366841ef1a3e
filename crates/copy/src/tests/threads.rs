use std::sync::Barrier;

use super::miniature;
use crate::cpu::{Cpu, capped};
use crate::{Job, execute, pool};

#[test]
fn concurrent_copies_fill_interleaved_elements() {
    const PIXELS: usize = 3000;
    let mut image = vec![0_u8; PIXELS * 4 * 3];
    let address = image.as_mut_ptr() as usize;
    std::thread::scope(|scope| {
        for channel in 0..4 {
            scope.spawn(move || {
                let plane = vec![channel as u8 + 1; PIXELS * 3];
                let dst = (address + channel * 3) as *mut u8;
                let job = Job {
                    shape: &[PIXELS],
                    dst,
                    dst_strides: &[12],
                    src: plane.as_ptr(),
                    src_strides: &[3],
                };
                for _ in 0..20 {
                    // SAFETY: the image has four 3-byte items for each of the plane's.
                    unsafe {
                        execute::copy(&job, 3, &miniature(Cpu::current().isa, 3, true, 512))
                            .unwrap()
                    };
                }
            });
        }
    });
    assert!(image.chunks(12).all(|pixel| pixel == [1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4]));
}

#[test]
fn a_helper_that_panics_fails_its_caller_and_leaves_the_pool_working() {
    let barrier = Barrier::new(2);
    let fail = || {
        barrier.wait();
        std::panic::resume_unwind(Box::new(()));
    };
    assert!(std::panic::catch_unwind(|| pool::share(1, &fail, || _ = barrier.wait())).is_err());
    let meet = || _ = barrier.wait();
    pool::share(1, &meet, meet);
}

#[test]
fn the_thread_cap_ignores_bad_values() {
    let caps =
        [None, Some("2"), Some(" 1 "), Some("99"), Some("0"), Some("-1"), Some("2.5"), Some("")];
    assert_eq!(caps.map(|cap| capped(8, cap)), [8, 2, 1, 8, 8, 8, 8, 8]);
}
