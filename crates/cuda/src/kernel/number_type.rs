//! A real dtype and its place in memory, as `kernels/numbers.cuh` reads them.

use strided_copy::{Scalar, Specials, Type};

/// The values that one thread converts together; `kCastGroup` in the kernel.
pub const GROUP: usize = 4;

#[derive(Clone, Copy)]
#[repr(u8)]
pub enum NumberKind {
    Bool,
    Signed,
    Unsigned,
    /// float16, or an 8-bit float.
    SmallFloat,
    Bfloat,
    Float32,
    Float64,
}

#[repr(C)]
pub struct NumberType {
    pub kind: NumberKind,
    size: u8,
    /// The format of a small float.
    mantissa: u8,
    bias: u8,
    specials: u8,
    swapped: bool,
    /// Whether each value can be moved as one word.
    aligned: bool,
    /// Whether each whole group can.
    dense: bool,
}

impl NumberType {
    /// For values from `address`, with these strides, innermost first.
    pub fn new(scalar: Scalar, address: usize, mut strides: impl Iterator<Item = isize>) -> Self {
        let (size, step) = (scalar.itemsize(), strides.next().unwrap_or(0));
        let rows = strides.fold(address, |places, stride| places | stride as usize);
        let kind = match scalar.ty {
            Type::Bool => NumberKind::Bool,
            Type::F8(_) | Type::F16 => NumberKind::SmallFloat,
            Type::Bf16 => NumberKind::Bfloat,
            Type::F32 => NumberKind::Float32,
            Type::F64 => NumberKind::Float64,
            _ if scalar.is_signed() => NumberKind::Signed,
            _ => NumberKind::Unsigned,
        };
        let (mantissa, bias, specials) = match scalar.ty {
            Type::F8(float) => {
                let format = float.format();
                (format.mantissa as u8, format.bias as u8, format.specials)
            }
            _ => (10, 15, Specials::Ieee),
        };
        Self {
            kind,
            size: size as u8,
            mantissa,
            bias,
            specials: specials as u8,
            swapped: scalar.swapped,
            aligned: (rows | step as usize).is_multiple_of(size),
            dense: step == size as isize && rows.is_multiple_of(GROUP * size),
        }
    }
}
