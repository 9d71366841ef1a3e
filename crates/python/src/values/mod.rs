//! Values on their way between the languages, as plain Rust data.

pub mod cycles;
mod deep;
pub mod from_python;
pub mod handles;
mod input;
mod integer;
mod loans;
pub mod methods;
mod output;
mod size;
pub mod slots;
mod text;

pub use self::deep::deep;
pub use self::input::{Input, call, released};
pub use self::output::{Output, call_javascript};
pub use self::slots::{Given, Slots};
pub use self::text::Text;
