//! The stream on which each allocation's data is ordered, and who else has to wait for it.

use std::any::Any;
use std::sync::Mutex;

use strided_core::{Allocation, Release, Result, Space, StreamOrder};

use crate::device::device_id_of;
use crate::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS;
use crate::lock::lock;
use crate::release::{Freeing, Users, release, synchronize};
use crate::{Device, Stream, availability, space_of};

/// What a caller's `stream` option asked for.
#[derive(Clone)]
pub enum Ordering {
    /// No stream was given: use the allocation's own.
    Own,
    /// -1: the caller does the ordering.
    Unordered,
    /// Use this stream.
    On(Stream),
}

impl Ordering {
    /// The stream that was named, if one was.
    pub fn stream(&self) -> Option<&Stream> {
        if let Self::On(stream) = self { Some(stream) } else { None }
    }
}

/// The contents of an allocation's stream slot.
pub struct Order(Mutex<State>);

struct State {
    stream: Stream,
    /// The stream of a CUDA Array Interface producer, which must wait for all work on the data.
    producer: Option<Stream>,
    /// Other streams that may touch the memory, and that `stream` does not wait for.
    users: Users,
    freeing: Freeing,
}

impl Order {
    /// `None` for memory that no stream can touch.
    pub fn of(allocation: &Allocation) -> Result<Option<&Self>> {
        let space = space_of(allocation)?;
        if !space.is_device_accessible() || allocation.size() == 0 {
            return Ok(None);
        }
        let fresh = || Self::boxed(bind(&Stream::LEGACY, space), Freeing::Blocking);
        let order: &dyn Any = &**allocation.order().get_or_init(fresh);
        Ok(order.downcast_ref())
    }

    fn boxed(stream: Stream, freeing: Freeing) -> Box<dyn StreamOrder> {
        let state = State { stream, producer: None, users: Users::default(), freeing };
        Box::new(Self(Mutex::new(state)))
    }

    pub fn stream(&self) -> Stream {
        lock(&self.0).stream.clone()
    }

    /// Makes freeing wait for `stream`.
    pub fn add_user(&self, stream: &Stream) -> Result<()> {
        if !self.stream().is(stream) {
            let context = stream.context()?;
            lock(&self.0).users.add(stream, context);
        }
        Ok(())
    }

    /// Orders the data after the work now on `stream`.
    pub fn follow(&self, stream: &Stream) -> Result<()> {
        let (own, producer) = {
            let state = lock(&self.0);
            (state.stream.clone(), state.producer.clone())
        };
        own.wait(stream)?;
        producer.map_or(Ok(()), |producer| producer.wait(stream))
    }
}

impl StreamOrder for Order {
    fn release(&self, free: Release) {
        let mut state = lock(&self.0);
        let (stream, freeing) = (state.stream.clone(), state.freeing);
        let users = std::mem::take(&mut state.users);
        drop(state);
        release(&stream, users, freeing, free);
    }
}

fn bind(stream: &Stream, space: Space) -> Stream {
    stream.on_device_with(|| device_id_of(space))
}

/// Runs `action` with the allocation's order and with `stream` tied to the allocation's device.
fn with_order(
    allocation: &Allocation,
    stream: &Stream,
    action: impl FnOnce(&Order, Stream) -> Result<()>,
) -> Result<()> {
    match Order::of(allocation)? {
        Some(order) => action(order, bind(stream, space_of(allocation)?)),
        None => Ok(()),
    }
}

/// Fills the slot of an allocation that was just made.
pub fn attach(allocation: &Allocation, stream: Stream, freeing: Freeing) {
    allocation.order().get_or_init(|| Order::boxed(stream, freeing));
}

/// The stream on which the data is ordered; `None` for plain host memory.
pub fn stream_of(allocation: &Allocation) -> Result<Option<Stream>> {
    let accessible = space_of(allocation)?.is_device_accessible();
    Ok(Order::of(allocation)?.map(Order::stream).or(accessible.then_some(Stream::LEGACY)))
}

/// Records that a fresh allocation's data is already ordered on `stream`. Its release will block
/// until the streams that used it are done, and then run on the thread that let go.
pub fn adopt(allocation: &Allocation, stream: Stream) -> Result<()> {
    with_order(allocation, &stream, |order, stream| {
        // Learnt now, as a bare handle may be gone by the time the memory is freed.
        if availability().is_ok() {
            stream.context()?;
        }
        let replaced = std::mem::replace(&mut lock(&order.0).stream, stream);
        drop(replaced);
        Ok(())
    })
}

/// Like [`adopt`], for a release that may run on any thread, as a DLPack deleter may. Letting go
/// then never blocks: if work is pending, a background thread waits for it.
pub fn adopt_capsule(allocation: &Allocation, stream: Stream) -> Result<()> {
    adopt(allocation, stream)?;
    if let Some(order) = Order::of(allocation)? {
        let freeing = &mut lock(&order.0).freeing;
        if let Freeing::Blocking = freeing {
            *freeing = Freeing::Background;
        }
    }
    Ok(())
}

/// Orders an import by the CUDA Array Interface: the consumer waits for the producer now, and the
/// producer waits for each later operation on the data.
pub fn adopt_shared(allocation: &Allocation, producer: Stream, consumer: Ordering) -> Result<()> {
    with_order(allocation, &producer, |order, producer| match consumer {
        Ordering::Own => adopt_capsule(allocation, producer),
        Ordering::Unordered => adopt_capsule(allocation, Stream::LEGACY),
        Ordering::On(consumer) => {
            let consumer = bind(&consumer, space_of(allocation)?);
            consumer.wait(&producer)?;
            adopt_capsule(allocation, consumer)?;
            let replaced = lock(&order.0).producer.replace(producer);
            drop(replaced);
            Ok(())
        }
    })
}

/// Orders the data after the work that outside code has put on `stream`.
pub fn order_after(allocation: &Allocation, stream: &Stream) -> Result<()> {
    with_order(allocation, stream, |order, stream| order.follow(&stream))
}

/// Orders an export: `consumer` waits for the data, and freeing will wait for `consumer`.
pub fn hand_to(allocation: &Allocation, consumer: &Stream) -> Result<()> {
    with_order(allocation, consumer, |order, consumer| {
        consumer.wait(&order.stream())?;
        order.add_user(&consumer)
    })
}

/// Blocks until the pending reads and writes of the allocation are done.
pub fn prepare_host_access(allocation: &Allocation) -> Result<()> {
    let Some(order) = Order::of(allocation)? else { return Ok(()) };
    if availability().is_err() {
        return Ok(());
    }
    if let Space::Managed(id) = space_of(allocation)? {
        let device = Device::get(id)?;
        // On Windows and Tegra the host faults on managed memory while any kernel runs.
        if device.attribute(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)? == 0 {
            synchronize(device)?;
        }
    }
    order.stream().synchronize()
}
