use strided_core::Backing;

struct OnDrop<F: FnOnce()>(Option<F>);

impl<F: FnOnce()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0.take().unwrap()();
    }
}

/// A backing that runs `action` when it is freed.
pub fn on_free(action: impl FnOnce() + Send + Sync + 'static) -> Backing {
    Backing::Object(Box::new(OnDrop(Some(action))))
}
