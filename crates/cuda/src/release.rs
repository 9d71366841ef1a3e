//! Freeing memory once no stream can touch it.

use strided_core::{Release, Result};

use crate::background::{self, Queue};
use crate::context::Context;
use crate::memory::RawMemory;
use crate::{Event, Stream, availability};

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

/// Runs `free`, or its equivalent in stream order, after the work on `own` and on the `users`.
pub fn release(own: &Stream, users: Users, freeing: Freeing, free: Release) {
    if availability().is_err() {
        return free();
    }
    if let Freeing::InStreamOrder(memory) = freeing
        && own.is_kept_alive()
        && users.contexts.is_empty()
        && free_in_order(memory, own, &users.streams).is_ok()
    {
        return;
    }
    let Users { mut streams, mut contexts } = users;
    if own.is_kept_alive() {
        streams.push(own.clone());
    } else {
        contexts.extend(own.context());
    }
    let mut events = Vec::new();
    for stream in streams.iter().filter(|stream| stream.is_idle() != Ok(true)) {
        match Event::record(stream, false) {
            Ok(event) => events.push(event),
            Err(_) => contexts.extend(stream.context()),
        }
    }
    let idle = events.is_empty() && contexts.is_empty();
    let finish = move || {
        events.into_iter().for_each(|event| event.wait_ignoring_errors());
        // A context that cannot be waited for has faulted, and runs nothing more.
        contexts.into_iter().for_each(|context| drop(context.synchronize()));
        free();
    };
    if idle || matches!(freeing, Freeing::Blocking) {
        finish();
    } else {
        background::submit(Queue::Releases { stream: own.handle() }, finish);
    }
}

fn free_in_order(memory: RawMemory, own: &Stream, users: &[Stream]) -> Result<()> {
    users.iter().try_for_each(|user| own.wait(user))?;
    // SAFETY: `own` now follows every user, and the caller drops the other release unused.
    unsafe { memory.free_on(own) }
}
