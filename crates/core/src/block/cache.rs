//! Keeps a few freed large blocks for a moment.
//!
//! The system clears every page of a new block on first touch, which costs as much as a copy. A
//! loop that allocates and frees the same size gets its pages back from here instead.

use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use super::pages::Pages;

const MOST_BYTES: usize = 128 << 20;
const LIFETIME: Duration = Duration::from_millis(500);
const SWEEPER_STACK: usize = 64 << 10;

struct Cache {
    /// Oldest first, each with the time at which it expires.
    blocks: Vec<(Pages, Instant)>,
    /// The process in which the sweeper runs, for a fork leaves it behind; 0 if there is none.
    sweeper: u32,
}

/// Callers only try the lock: going without is harmless, and a fork may have left it locked.
static CACHE: Mutex<Cache> = Mutex::new(Cache { blocks: Vec::new(), sweeper: 0 });

/// The newest block that holds `size` bytes, with at most an eighth more.
pub fn take(size: usize) -> Option<Pages> {
    let blocks = &mut CACHE.try_lock().ok()?.blocks;
    let fits = |pages: &Pages| pages.size.checked_sub(size).is_some_and(|over| over <= size / 8);
    let index = blocks.iter().rposition(|(pages, _)| fits(pages))?;
    Some(blocks.remove(index).0)
}

/// Frees every block now, for a request that the system has refused.
pub fn clear() {
    if let Ok(mut cache) = CACHE.try_lock() {
        cache.blocks.clear();
    }
}

/// Keeps `pages`, or frees them.
pub fn give(pages: Pages) {
    if pages.size > MOST_BYTES {
        return;
    }
    let Ok(mut cache) = CACHE.try_lock() else { return };
    if cache.sweeper != std::process::id() {
        let builder = thread::Builder::new().name("strided-cache".into());
        if builder.stack_size(SWEEPER_STACK).spawn(sweep).is_err() {
            return;
        }
        cache.sweeper = std::process::id();
    }
    let mut bytes = pages.size + cache.blocks.iter().map(|(kept, _)| kept.size).sum::<usize>();
    while bytes > MOST_BYTES {
        bytes -= cache.blocks.remove(0).0.size;
    }
    cache.blocks.push((pages, Instant::now() + LIFETIME));
}

/// Frees each block as it expires, and ends when there are none.
fn sweep() {
    while let Ok(mut cache) = CACHE.lock() {
        let now = Instant::now();
        cache.blocks.retain(|&(_, expiry)| expiry > now);
        let Some(&(_, next)) = cache.blocks.first() else {
            cache.sweeper = 0;
            return;
        };
        drop(cache);
        thread::sleep(next - now);
    }
}
