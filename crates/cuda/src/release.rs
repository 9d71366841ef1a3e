//! Freeing memory once no stream can touch it.
//!
//! A wait for a whole context ruins any capture of a CUDA graph that is under way, and the driver
//! cannot be asked whether one is. Another library may let go of memory in the middle of its own
//! capture, so such a wait is then put off until the program next calls this one.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use strided_core::{Release, Result, consumer};

use crate::background::{self, Queue};
use crate::capture::BesideCaptures;
use crate::context::Context;
use crate::lock::lock;
use crate::raw_memory::RawMemory;
use crate::{Device, Event, Stream, availability};

/// How many streams an allocation keeps alive. Past that, freeing waits for whole contexts.
const MOST_USERS: usize = 16;

/// How an allocation's release waits for pending work.
#[derive(Clone, Copy)]
pub enum Freeing {
    /// On the thread that lets go, because the release belongs to that thread.
    Blocking,
    Background,
    /// It does not: the pool frees this memory when the stream gets there.
    InStreamOrder(RawMemory),
}

/// The streams that may touch an allocation.
#[derive(Default)]
pub struct Users {
    streams: Vec<Stream>,
    /// A consumer may destroy its stream at any time, and the driver crashes on a dead handle. So
    /// for another library's stream, its whole context is waited for.
    contexts: Vec<Context>,
}

impl Users {
    pub fn add(&mut self, stream: &Stream, context: Context) {
        if self.streams.iter().any(|known| known.is(stream)) {
            return;
        }
        if !stream.is_foreign() && self.streams.len() < MOST_USERS {
            self.streams.push(stream.clone());
        } else if !self.contexts.contains(&context) {
            self.contexts.push(context);
        }
    }
}

/// A release, and what it must wait for.
struct Pending {
    users: Users,
    queue: Queue,
    free: Release,
}

static POSTPONED: Mutex<Vec<Pending>> = Mutex::new(Vec::new());
static HAS_POSTPONED: AtomicBool = AtomicBool::new(false);

/// Runs `free`, or its equivalent in stream order, after the work on `own` and on the `users`.
pub fn release(own: &Stream, mut users: Users, freeing: Freeing, free: Release) {
    if availability().is_err() {
        return free();
    }
    let _beside = BesideCaptures::new();
    let is_own_kept = own.is_kept_alive();
    if is_own_kept {
        users.streams.push(own.clone());
    } else {
        users.contexts.extend(own.context());
    }
    let pending = Pending { users, queue: Queue::Releases { stream: own.handle() }, free };
    let Users { streams, contexts } = &pending.users;
    if pending.is_captured() || (consumer::is_letting_go() && !contexts.is_empty()) {
        return pending.postpone();
    }
    if let Freeing::InStreamOrder(memory) = freeing
        && is_own_kept
        && contexts.is_empty()
        && free_in_order(memory, own, streams).is_ok()
    {
        return;
    }
    pending.start(matches!(freeing, Freeing::Blocking));
}

/// Runs `free` some time after the work now in `context`. It makes no driver call itself.
pub fn release_later(context: Context, free: Release) {
    let users = Users { streams: vec![], contexts: vec![context] };
    Pending { users, queue: Queue::Frees, free }.postpone();
}

/// Starts the releases that were put off. The caller is about to use a GPU, so no capture is under way.
#[inline]
pub fn start_postponed() {
    if HAS_POSTPONED.load(Relaxed) && HAS_POSTPONED.swap(false, Relaxed) {
        let postponed = std::mem::take(&mut *lock(&POSTPONED));
        for pending in postponed {
            if pending.is_captured() { pending.postpone() } else { pending.start_in_background() }
        }
    }
}

/// Waits for all work on the device, having started the releases that were put off.
pub fn synchronize(device: &Device) -> Result<()> {
    start_postponed();
    device.context()?.synchronize()
}

impl Pending {
    fn is_captured(&self) -> bool {
        self.users.streams.iter().any(Stream::is_capturing)
    }

    fn postpone(self) {
        let mut postponed = lock(&POSTPONED);
        postponed.push(self);
        HAS_POSTPONED.store(true, Relaxed);
    }

    /// Marks the work that is now pending. The contexts that cannot be marked come back.
    fn mark(&self) -> (Vec<Event>, Vec<Context>) {
        let (mut events, mut unmarked) = (vec![], vec![]);
        for stream in self.users.streams.iter().filter(|stream| stream.is_idle() != Ok(true)) {
            match stream.record(false) {
                Ok(event) => events.push(event),
                Err(_) => unmarked.extend(stream.context()),
            }
        }
        for &context in &self.users.contexts {
            match Event::of_context(context) {
                Ok(Some(event)) => events.push(event),
                _ => unmarked.push(context),
            }
        }
        (events, unmarked)
    }

    fn start(self, blocking: bool) {
        let (events, unmarked) = self.mark();
        if blocking || (events.is_empty() && unmarked.is_empty()) {
            wait_for_contexts(unmarked);
            finish(events, self.free);
        } else {
            self.submit(events, unmarked);
        }
    }

    /// For a caller that cannot let another library's deleter run under it.
    fn start_in_background(self) {
        let (events, unmarked) = self.mark();
        self.submit(events, unmarked);
    }

    fn submit(self, events: Vec<Event>, unmarked: Vec<Context>) {
        let Self { queue, free, .. } = self;
        let submit = move || background::submit(queue, move || finish(events, free));
        if unmarked.is_empty() {
            return submit();
        }
        // Behind a slow deleter, this wait could fall within a capture that starts much later.
        background::submit(Queue::ContextWaits, move || {
            wait_for_contexts(unmarked);
            submit();
        });
    }
}

fn wait_for_contexts(contexts: Vec<Context>) {
    // A context that cannot be waited for has faulted, and runs nothing more.
    contexts.into_iter().for_each(|context| drop(context.synchronize()));
}

fn finish(events: Vec<Event>, free: Release) {
    events.into_iter().for_each(|event| event.wait_ignoring_errors());
    free();
}

fn free_in_order(memory: RawMemory, own: &Stream, users: &[Stream]) -> Result<()> {
    users.iter().try_for_each(|user| own.wait(user))?;
    // SAFETY: `own` now follows every user, and the caller drops the other release unused.
    unsafe { memory.free_on(own) }
}
