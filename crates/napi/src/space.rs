//! A memory space as the one number that crosses to JavaScript.

use strided_boundary::space::{DEVICE, HOST, KINDS, MANAGED, PINNED, UNKNOWN, UNKNOWN_CUDA};
use strided_core::Space;
use strided_runtime::memory::Location;

pub fn pack(space: Option<Space>) -> i32 {
    match space {
        None => UNKNOWN,
        Some(Space::Host) => HOST,
        Some(Space::Device(device)) => DEVICE + KINDS * device,
        Some(Space::Pinned) => PINNED,
        Some(Space::Managed(device)) => MANAGED + KINDS * device,
    }
}

pub fn unpack(number: i32) -> Location {
    match (number % KINDS, number / KINDS) {
        _ if number == UNKNOWN_CUDA => Location::UnknownCuda,
        _ if number < 0 => Location::Unknown,
        (DEVICE, device) => Location::Known(Space::Device(device)),
        (PINNED, _) => Location::Known(Space::Pinned),
        (MANAGED, device) => Location::Known(Space::Managed(device)),
        _ => Location::Known(Space::Host),
    }
}
