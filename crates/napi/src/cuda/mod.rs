//! Bindings for `@strided/cuda`.

mod compiler;
mod device;
mod event;
mod kernel;
mod stream;

use std::cell::RefCell;

use napi::bindgen_prelude::External;
use strided_core::{Result, bail};

pub use self::kernel::HeldKernel;

/// A value that JavaScript holds until it closes it, or else until it is collected.
pub struct Held<T>(RefCell<Option<T>>);

impl<T: Clone + 'static> Held<T> {
    fn new(value: T) -> External<Self> {
        External::new(Self(RefCell::new(Some(value))))
    }

    fn get(&self) -> Result<T> {
        match self.0.borrow().clone() {
            Some(value) => Ok(value),
            None => bail!(Closed, "this stream or event is closed; create another"),
        }
    }

    fn close(&self) {
        drop(self.0.take());
    }
}
