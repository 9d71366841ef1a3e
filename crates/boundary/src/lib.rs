//! The numbers and names that Rust and TypeScript must agree on. This is their only source:
//! `npm run generate` writes the TypeScript side from it.

/// The version of all that passes between an addon and its package: this crate's contents, and the
/// addons' functions. `npm run generate` insists on a higher one when any of that changes.
pub const PROTOCOL: u32 = 16;

/// One of a module's constants, for the generator.
pub struct Constant {
    pub name: &'static str,
    pub value: i64,
    /// The lines of its doc comment.
    pub doc: &'static [&'static str],
}

/// Defines constants of one type, and lists them in `CONSTANTS`.
macro_rules! constants {
    ($type:ty: $($(#[doc = $doc:literal])* $name:ident = $value:expr;)*) => {
        $($(#[doc = $doc])* pub const $name: $type = $value;)*

        pub const CONSTANTS: &[crate::Constant] = &[
            $(crate::Constant { name: stringify!($name), value: $name as i64, doc: &[$($doc),*] }),*
        ];
    };
}

pub mod copy_settings;
pub mod device_type;
mod error_code;
pub mod job;
pub mod limits;
pub mod python_helper;
pub mod python_slot;
pub mod python_tag;
pub mod scratch;
pub mod space;
pub mod type_code;
pub mod weight;

pub use error_code::Code;
