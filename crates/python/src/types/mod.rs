//! What is known of Python's types, so that their values need no Python code to cross.

mod exchange_table;
mod info;

pub use self::exchange_table::ExchangeTable;
pub use self::info::{Scalar, TypeInfo, info};
