//! Prints each copy's strategy, and its speed as a share of the fastest dense copy's.
//!
//! `cargo run --release -p strided-copy --example speed -- [names,to,match] [--force NAME] [--case TEXT]`

mod cases;

use std::time::Instant;

use cases::Case;
use strided_copy::plan::Plan;
use strided_copy::tuning::{Conversion, Cpu, Method, Strategy, run_by};
use strided_copy::{Affine, Job, copy, thread_count};
use strided_core::dense_strides;
use strided_core::host::Block;

const RUNS: usize = 9;
const BLOCK_BYTES: usize = 512 << 20;

/// A strategy as text, and what runs it.
type Way<'a> = (String, Box<dyn Fn() + 'a>);

/// The time for which this thread has run, which other programs disturb less than the wall clock.
#[cfg(unix)]
fn thread_seconds() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is writable.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

fn seconds(work: impl FnOnce()) -> f64 {
    #[cfg(unix)]
    if thread_count() == 1 {
        let start = thread_seconds();
        work();
        return thread_seconds() - start;
    }
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// The least time that each takes, as they run in turn. Short work is timed in batches.
fn race(entrants: &[&dyn Fn()], bytes: usize) -> Vec<f64> {
    let (mut best, batch) = (vec![f64::MAX; entrants.len()], ((16 << 20) / bytes).max(1));
    for _ in 0..RUNS {
        for (best, work) in best.iter_mut().zip(entrants) {
            *best = best.min(seconds(|| (0..batch).for_each(|_| work())) / batch as f64);
        }
    }
    best
}

/// The chosen strategy, and then those whose names contain `force`.
fn ways<'a, S: std::fmt::Debug + 'a>(
    chosen: S,
    others: Vec<(String, S)>,
    force: Option<&str>,
    run: impl Fn(&S) + Copy + 'a,
) -> Vec<Way<'a>> {
    let forced =
        others.into_iter().filter(|(name, _)| force.is_some_and(|part| name.contains(part)));
    let way = |(name, strategy): (String, S)| -> Way<'a> {
        (format!("{name}: {strategy:?}"), Box::new(move || run(&strategy)))
    };
    [("chosen".into(), chosen)].into_iter().chain(forced).map(way).collect()
}

/// Prints a case, and gives its share of the dense speed. A cast is held against its wider side.
fn measure(case: &Case, dst: *mut u8, src: *const u8, force: Option<&str>) -> f64 {
    let (span, cpu) = (case.geometry().span().expect("the case is valid"), &Cpu::current());
    let size = case.cast.map_or(case.itemsize, |(to, _)| to.itemsize());
    let bytes = case.geometry().volume() * size.max(case.itemsize);
    assert!(span.size.max(bytes) <= BLOCK_BYTES, "{} is too large", case.name);
    let mut dst_strides = vec![0; case.shape.len()];
    dense_strides(&case.shape, size, &mut dst_strides);
    let (shape, src_strides) = (&case.shape[..], &case.strides[..]);
    let job = Job {
        shape,
        dst,
        dst_strides: &dst_strides,
        src: src.wrapping_add(span.below),
        src_strides,
    };
    let affine = Affine { scale: &vec![0.5; case.shape[0]], bias: &[1.0], axis: 0 };
    let plan = &Plan::new(&job, size);
    let conversion = case.cast.and_then(|(to, from)| {
        Conversion::new(&job, to, from, case.scales.then_some(&affine), cpu.row_isa)
            .expect("the terms fit")
    });
    // SAFETY: both blocks hold the case, and each strategy is one for it.
    let ways = unsafe {
        match &conversion {
            Some(it) => {
                ways(Method::choose(it, cpu), Method::alternatives(it, cpu), force, |method| {
                    it.run_by(method, cpu).expect("memory suffices")
                })
            }
            None => ways(
                Strategy::choose(plan, cpu),
                Strategy::alternatives(plan, cpu),
                force,
                |strategy| run_by(strategy, plan, cpu).expect("memory suffices"),
            ),
        }
    };
    let whole = Job { shape: &[bytes], dst, dst_strides: &[1], src, src_strides: &[1] };
    // SAFETY: both blocks hold that many bytes.
    let memcpy = || unsafe { dst.copy_from_nonoverlapping(src, bytes) };
    // SAFETY: as above.
    let dense = || unsafe { copy(&whole, 1).expect("memory suffices") };
    let mut entrants: Vec<&dyn Fn()> = vec![&memcpy, &dense];
    entrants.extend(ways.iter().map(|(_, work)| work.as_ref()));
    let times = race(&entrants, bytes);
    let limit = times[0].min(times[1]);
    let speed = bytes as f64 / limit / 1e9;
    println!("{}: {shape:?} by {src_strides:?}, against {speed:.1} GB/s", case.name);
    for ((strategy, _), time) in ways.iter().zip(&times[2..]) {
        println!("{:6.0}%  {strategy}", limit / time * 100.0);
    }
    limit / times[2]
}

fn main() {
    let mut arguments: Vec<_> = std::env::args().skip(1).collect();
    let mut option = |name: &str| {
        let at = arguments.iter().position(|argument| argument == name)?;
        Some(arguments.drain(at..at + 2).nth(1).expect("an option has a value"))
    };
    let (force, own) = (option("--force"), option("--case"));
    let blocks = [0, 1].map(|_| Block::new(BLOCK_BYTES, false).expect("memory suffices"));
    let [dst, src] = blocks.each_ref().map(Block::as_ptr);
    // SAFETY: the block is that long.
    unsafe { src.write_bytes(0x42, BLOCK_BYTES) };
    println!("{:?}", Cpu::current());
    if let Some(text) = own {
        measure(&Case::parse(&text), dst, src, force.as_deref());
        return;
    }
    let filter = arguments.pop().unwrap_or_default();
    for (group, mut cases) in cases::groups() {
        cases.retain(|case| {
            filter.split(',').any(|part| format!("{group} {}", case.name).contains(part))
        });
        let logarithms: f64 =
            cases.iter().map(|case| measure(case, dst, src, force.as_deref()).ln()).sum();
        if !cases.is_empty() {
            println!(
                "{:6.0}%  {group}, geometric mean",
                (logarithms / cases.len() as f64).exp() * 100.0
            );
        }
    }
}
