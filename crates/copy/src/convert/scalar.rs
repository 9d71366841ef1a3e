//! The real number types.

use strided_boundary::type_code::{BFLOAT, BOOL, FLOAT, FLOAT8_E3M4, FLOAT8_E8M0FNU, INT, UINT};
use strided_core::{Result, bail};

use crate::minifloat::{self, Format};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F8(Float8),
    F16,
    Bf16,
    F32,
    F64,
}

impl Type {
    pub fn size(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 | Self::F8(_) => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::Bf16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    pub fn is_small_float(self) -> bool {
        matches!(self, Self::F8(_) | Self::F16 | Self::Bf16)
    }

    pub fn is_float(self) -> bool {
        self.is_small_float() || matches!(self, Self::F32 | Self::F64)
    }

    /// Whether it has values that float32 cannot hold.
    pub fn needs_float64(self) -> bool {
        self.size() >= 4 && self != Self::F32
    }
}

/// An 8-bit float, by its distance from the first DLPack code for one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Float8(pub u8);

impl Float8 {
    pub fn format(self) -> &'static Format {
        &minifloat::FLOAT8[self.0 as usize]
    }
}

/// A real dtype and its byte order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    pub ty: Type,
    pub swapped: bool,
    /// Whether a float that becomes this type is first rounded to the nearest integer.
    pub rounds: bool,
}

impl Scalar {
    pub const INT32: Self = Self { ty: Type::I32, swapped: false, rounds: false };
    pub const INT64: Self = Self { ty: Type::I64, swapped: false, rounds: false };

    /// Whether it is a signed integer.
    pub fn is_signed(self) -> bool {
        matches!(self.ty, Type::I8 | Type::I16 | Type::I32 | Type::I64)
    }

    /// The type with this DLPack code and width; `swapped` means the opposite of native byte order.
    /// Fails with `Dtype` for anything but a boolean, an integer or a float of a byte or more.
    #[inline]
    pub fn from_dlpack(code: u8, bits: u8, swapped: bool) -> Result<Self> {
        let ty = match (code, bits) {
            (INT, 8) => Type::I8,
            (INT, 16) => Type::I16,
            (INT, 32) => Type::I32,
            (INT, 64) => Type::I64,
            (UINT, 8) => Type::U8,
            (UINT, 16) => Type::U16,
            (UINT, 32) => Type::U32,
            (UINT, 64) => Type::U64,
            (FLOAT, 16) => Type::F16,
            (FLOAT, 32) => Type::F32,
            (FLOAT, 64) => Type::F64,
            (BFLOAT, 16) => Type::Bf16,
            (BOOL, 8) => Type::Bool,
            (FLOAT8_E3M4..=FLOAT8_E8M0FNU, 8) => Type::F8(Float8(code - FLOAT8_E3M4)),
            _ => bail!(
                Dtype,
                "cannot convert DLPack type code {code} with {bits} bits; only bool, integers and \
                 real floats convert, so view() the data as one of those"
            ),
        };
        Ok(Self { ty, swapped: swapped && bits > 8, rounds: false })
    }

    /// The same type, which floats reach by rounding to nearest even if it is an integer.
    #[inline]
    pub fn rounding(self, rounds: bool) -> Self {
        Self { rounds: rounds && !self.ty.is_float() && self.ty != Type::Bool, ..self }
    }

    /// The size of one value in bytes.
    #[inline]
    pub fn itemsize(self) -> usize {
        self.ty.size()
    }
}
