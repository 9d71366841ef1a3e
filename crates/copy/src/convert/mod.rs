//! Copies that change the type of the elements.

mod minifloat;
mod scalar;

pub use scalar::Scalar;
use scalar::Type;
use strided_core::host::Block;
use strided_core::{Result, bail, dense_strides};

use crate::{Job, copy};

/// `dst = src * scale + bias`. Each slice has one entry, or one for each index of `axis`.
#[derive(Clone, Copy, Debug)]
pub struct Affine<'a> {
    pub scale: &'a [f64],
    pub bias: &'a [f64],
    pub axis: usize,
}

/// Copies and converts every element, as if the whole source were read first.
///
/// # Safety
/// Both sides are in bounds.
pub unsafe fn convert(job: &Job, dst: Scalar, src: Scalar, affine: Option<&Affine>) -> Result<()> {
    let (mut inner, mut extent) = (1, 1);
    if let Some(&Affine { scale, bias, axis }) = affine {
        for length in [scale.len(), bias.len()].into_iter().filter(|&length| length != 1) {
            if job.shape.get(axis) != Some(&length) {
                bail!(
                    Argument,
                    "{length} scales or biases do not fit axis {axis} of {:?}",
                    job.shape
                );
            }
            (inner, extent) = (job.shape[axis + 1..].iter().product(), length);
        }
    }
    let count: usize = job.shape.iter().product();
    let (size, out) = (src.itemsize(), dst.itemsize());
    let (from, to) = (Block::new(count * size, false)?, Block::new(count * out, false)?);
    let mut dense = vec![0; job.shape.len()];
    dense_strides(job.shape, size, &mut dense);
    // SAFETY: each block holds `count` dense elements, and the caller checked the rest.
    unsafe {
        copy(&Job { dst: from.as_ptr(), dst_strides: &dense, ..*job }, size)?;
        for index in 0..count {
            let mut bytes = [0; 8];
            from.as_ptr().add(index * size).copy_to(bytes.as_mut_ptr(), size);
            if src.swapped {
                bytes[..size].reverse();
            }
            let pick = |values: &[f64]| values[index / inner % extent % values.len()];
            let terms = affine.map(|affine| (pick(affine.scale), pick(affine.bias)));
            bytes = cast(u64::from_le_bytes(bytes), dst, src, terms).to_le_bytes();
            if dst.swapped {
                bytes[..out].reverse();
            }
            to.as_ptr().add(index * out).copy_from(bytes.as_ptr(), out);
        }
        dense_strides(job.shape, out, &mut dense);
        copy(&Job { src: to.as_ptr(), src_strides: &dense, ..*job }, out)
    }
}

fn cast(bits: u64, dst: Scalar, src: Scalar, terms: Option<(f64, f64)>) -> u64 {
    let whole = match src.ty {
        Type::Bool => (bits != 0) as i128,
        Type::I8 => bits as i8 as i128,
        Type::I16 => bits as i16 as i128,
        Type::I32 => bits as i32 as i128,
        Type::I64 => bits as i64 as i128,
        _ => bits as i128,
    };
    if terms.is_none() && (dst.ty == src.ty || src.is_integer() && dst.is_integer()) {
        return if dst.ty == Type::Bool { (whole != 0) as u64 } else { whole as u64 };
    }
    let value = match src.ty {
        Type::F8(kind) => kind.format().values[bits as usize] as f64,
        Type::F16 => minifloat::f16_to_f32(bits as u16) as f64,
        Type::Bf16 => minifloat::bf16_to_f32(bits as u16) as f64,
        Type::F32 => f32::from_bits(bits as u32) as f64,
        Type::F64 => f64::from_bits(bits),
        _ if terms.is_none() && dst.ty == Type::F32 => whole as f32 as f64,
        _ => whole as f64,
    };
    let value = match terms {
        Some((scale, bias)) if src.needs_float64() || dst.needs_float64() => value * scale + bias,
        Some((scale, bias)) => (value as f32 * scale as f32 + bias as f32) as f64,
        None => value,
    };
    match dst.ty {
        Type::Bool => (value != 0.0) as u64,
        Type::I8 => value as i8 as u64,
        Type::I16 => value as i16 as u64,
        Type::I32 => value as i32 as u64,
        Type::I64 => value as i64 as u64,
        Type::U8 => value as u8 as u64,
        Type::U16 => value as u16 as u64,
        Type::U32 => value as u32 as u64,
        Type::U64 => value as u64,
        Type::F8(kind) => kind.format().encoder()(minifloat::f64_to_odd_f32(value)) as u64,
        Type::F16 => minifloat::f32_to_f16(minifloat::f64_to_odd_f32(value)) as u64,
        Type::Bf16 => minifloat::f32_to_bf16(minifloat::f64_to_odd_f32(value)) as u64,
        Type::F32 => (value as f32).to_bits() as u64,
        Type::F64 => value.to_bits(),
    }
}
