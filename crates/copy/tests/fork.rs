//! Alone in its process, because a fork would also catch other tests' threads holding locks.
#![cfg(target_os = "linux")]

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use strided_copy::{Job, copy, thread_count};

/// Whether a copy that is large enough for two threads comes out right.
fn copies() -> bool {
    let (source, mut result) = (vec![7_u8; 5 << 20], vec![0_u8; 5 << 20]);
    let (dst, src) = (result.as_mut_ptr(), source.as_ptr());
    let job = Job { shape: &[source.len()], dst, dst_strides: &[1], src, src_strides: &[1] };
    // SAFETY: both sides are that long.
    unsafe { copy(&job, 1) }.is_ok() && result == source
}

fn has_helpers() -> bool {
    std::fs::read_dir("/proc/self/task").is_ok_and(|threads| threads.count() > 1)
}

#[test]
fn the_child_of_a_fork_copies_on_threads_of_its_own() {
    assert!(copies());
    let done = AtomicBool::new(false);
    let statuses = std::thread::scope(|scope| {
        // The pool is busy, and at times locked, while the forks happen.
        let (started, running) = std::sync::mpsc::channel();
        let done = &done;
        scope.spawn(move || {
            while !done.load(Relaxed) {
                _ = started.send(copies());
                std::thread::yield_now();
            }
        });
        assert_eq!(running.recv(), Ok(true));
        // SAFETY: the child only copies, and ends without running the parent's destructors.
        let statuses = [(); 4].map(|()| unsafe {
            let (child, mut status) = (libc::fork(), -1);
            if child == 0 {
                libc::alarm(60);
                libc::_exit(if copies() && has_helpers() == (thread_count() > 1) { 0 } else { 1 });
            }
            libc::waitpid(child, &mut status, 0);
            status
        });
        done.store(true, Relaxed);
        statuses
    });
    assert_eq!(statuses, [0; 4]);
}
