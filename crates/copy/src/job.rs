//! What a caller asks to have copied.

/// The two sides of a copy. Strides count bytes, and the pointers address element zero.
#[derive(Clone, Copy, Debug)]
pub struct Job<'a> {
    pub shape: &'a [usize],
    pub dst: *mut u8,
    pub dst_strides: &'a [isize],
    pub src: *const u8,
    /// Zero along the axes that are broadcast.
    pub src_strides: &'a [isize],
}
