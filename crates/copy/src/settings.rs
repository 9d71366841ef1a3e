//! What the machine and the environment allow, and the sizes at which the strategy changes.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The instructions that kernels may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isa {
    Portable,
    /// AVX2 with F16C, or NEON.
    #[cfg(vectors)]
    Vector,
}

impl Isa {
    /// The best that this CPU has.
    pub fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("f16c") {
            return Self::Vector;
        }
        #[cfg(target_arch = "aarch64")]
        if std::arch::is_aarch64_feature_detected!("neon") {
            return Self::Vector;
        }
        Self::Portable
    }
}

/// Only AMD's designs have SSE4a.
pub fn is_amd() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("sse4a");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// A piece of code that tests must prove they reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(not(vectors), allow(dead_code, reason = "some need vector kernels"))]
pub enum Route {
    Memcpy,
    Items,
    Fill,
    Interleave,
    Deinterleave,
    Staged,
    Tiled,
    Buffered,
    Threaded,
    Tabulated,
    Packed,
    Planes,
    Shuffle,
    Transpose,
    Padded,
    Strips,
    Stream,
    StreamedPlanes,
    StreamedShuffle,
    StreamedWords,
}

/// Tests shrink the sizes, so that small arrays take every route.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub isa: Isa,
    /// The most threads, or `None` for [`thread_count`].
    pub threads: Option<usize>,
    /// The bytes that make it worth waking one more thread.
    pub bytes_per_thread: usize,
    /// A destination this large would not stay in the caches, so it is written around them.
    pub stream_bytes: usize,
    /// The size of a tile that is transposed: well inside the second-level cache.
    pub tile_bytes: usize,
    /// About the first-level cache. A copy this small is not tiled.
    pub small_bytes: usize,
    /// The items that repay working out shuffle masks.
    #[cfg_attr(not(vectors), allow(dead_code))]
    pub shuffle_items: usize,
    #[cfg(test)]
    pub routes: Option<&'static crate::tests::Routes>,
}

impl Settings {
    #[inline]
    pub fn current() -> Self {
        Self {
            isa: isa(),
            threads: None,
            bytes_per_thread: 512 << 10,
            stream_bytes: 8 << 20,
            tile_bytes: 128 << 10,
            small_bytes: 32 << 10,
            shuffle_items: 1024,
            #[cfg(test)]
            routes: None,
        }
    }

    /// How many threads should share the writing of `bytes`.
    pub fn threads_for(&self, bytes: usize) -> usize {
        (bytes / self.bytes_per_thread).clamp(1, self.threads.unwrap_or_else(usable_threads))
    }

    /// Whether to write `bytes` with streaming stores.
    pub fn streams(&self, bytes: usize) -> bool {
        self.isa != Isa::Portable && bytes >= self.stream_bytes
    }

    #[inline(always)]
    pub fn reach(&self, _route: Route) {
        #[cfg(test)]
        if let Some(routes) = self.routes {
            routes.lock().unwrap().insert(_route);
        }
    }
}

/// Remembers a value that is not 0. Unlike a `OnceLock`, it cannot be left locked by a fork.
#[inline]
fn remember(slot: &AtomicUsize, find: fn() -> usize) -> usize {
    if slot.load(Relaxed) == 0 {
        slot.store(find(), Relaxed);
    }
    slot.load(Relaxed)
}

#[inline]
fn isa() -> Isa {
    static CHOICE: AtomicUsize = AtomicUsize::new(0);
    let choose = || {
        let forced = std::env::var_os("STRIDED_ISA").is_some_and(|name| name == "portable");
        if forced || Isa::detect() == Isa::Portable { 1 } else { 2 }
    };
    match remember(&CHOICE, choose) {
        #[cfg(vectors)]
        2 => Isa::Vector,
        _ => Isa::Portable,
    }
}

/// How many threads a large copy uses: one a core, capped by `STRIDED_NUM_THREADS` as it was at the
/// first call. A value that is not a positive integer is ignored.
pub fn thread_count() -> usize {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    remember(&COUNT, || capped(cores(), std::env::var("STRIDED_NUM_THREADS").ok().as_deref()))
}

thread_local! {
    static LEAVES_A_CORE_FREE: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, whose copies leave one core idle. With every core busy, a thread that must stay
/// responsive, such as an event loop, waits out a time slice whenever it wakes.
pub fn leaving_a_core_free<T>(work: impl FnOnce() -> T) -> T {
    let before = LEAVES_A_CORE_FREE.replace(true);
    let result = work();
    LEAVES_A_CORE_FREE.set(before);
    result
}

fn usable_threads() -> usize {
    if LEAVES_A_CORE_FREE.get() { thread_count().min(cores() - 1).max(1) } else { thread_count() }
}

fn cores() -> usize {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    remember(&COUNT, || std::thread::available_parallelism().map_or(1, usize::from))
}

pub fn capped(cores: usize, cap: Option<&str>) -> usize {
    let cap = cap.and_then(|text| text.trim().parse().ok()).filter(|&cap| cap > 0);
    cores.min(cap.unwrap_or(cores))
}

/// The kernels in use: `"avx2"`, `"neon"` or `"portable"`. `STRIDED_ISA=portable` forces the last.
pub fn instruction_set() -> &'static str {
    match isa() {
        Isa::Portable => "portable",
        #[cfg(target_arch = "x86_64")]
        Isa::Vector => "avx2",
        #[cfg(target_arch = "aarch64")]
        Isa::Vector => "neon",
    }
}
