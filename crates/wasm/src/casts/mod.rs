//! The steps of a cast. Each converts a dense run of `count` values, and is named for its two types.
//! `crates/copy/src/convert` has the same results, bit for bit.
//!
//! An engine may give any NaN for arithmetic on one, so a NaN is always made from the bits of the
//! NaN that it replaces.

mod blocks;
mod floats;
mod halves;
mod integers;
mod lanes;
mod scaled;
mod terms;
