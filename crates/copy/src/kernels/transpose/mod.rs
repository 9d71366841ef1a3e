//! Transposes. A copy is seen as a matrix, which is cut into panels, which are covered with blocks.

mod blocks;
mod buffered;
mod matrix;
mod offsets;
mod panel;
mod panels;
mod sweep;

pub use blocks::{Block, Cast, LONGEST_ITEM};
pub use matrix::Sides;
pub use offsets::{MOST_HEIGHT, MOST_LISTED};
pub use panels::Panels;
