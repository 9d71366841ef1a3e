//! Resizes pictures, and turns YUV into RGB. The caller has worked out the weights.

mod across;
mod band;
mod decode;
mod passes;
mod plain;
mod resize;
mod rows;
mod sides;
mod yuv;

pub use decode::decode;
pub use resize::resize;
pub use sides::{Cast, Picture, Piece, Table};
pub use yuv::Matrix;
