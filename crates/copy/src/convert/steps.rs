//! Loops that each make one small change to a dense run of values. Chains of them make every cast,
//! so there are dozens of loops, not hundreds.

use super::pass::{Pass, Terms};
use super::scalar::Type;
use crate::isa::Isa;
use crate::kernels::casts::{self, Change, FromHalf, Saturated, ToBrain, ToHalf};
use crate::kernels::cursor::Cursor;
use crate::lanes::{Lanes, with_lanes};
use crate::minifloat;

/// Its caller supplies valid runs, and a CPU with the instructions that it was chosen for.
pub type Step = unsafe fn(&Pass);

#[inline(always)]
unsafe fn apply<From, To>(pass: &Pass, change: impl Fn(From, usize) -> To) {
    let (dst, src) = (pass.dst.cast::<To>(), pass.src.cast::<From>());
    for index in 0..pass.count {
        // SAFETY: both runs hold `count` values.
        unsafe { dst.add(index).write_unaligned(change(src.add(index).read_unaligned(), index)) }
    }
}

/// Compiles a loop once for each instruction set, and gives the one for `$isa`.
macro_rules! step {
    ($isa:expr, |$pass:ident| $body:expr) => {{
        #[inline(always)]
        unsafe fn portable($pass: &Pass) {
            // SAFETY: the caller supplies valid runs.
            unsafe { $body }
        }
        unsafe fn vectorised<V: Lanes>(pass: &Pass) {
            // SAFETY: as above, and the caller has the instructions.
            unsafe {
                V::enter(
                    #[inline(always)]
                    move || portable(pass),
                )
            }
        }
        with_lanes!($isa, V => vectorised::<V> as Step, else portable as Step)
    }};
}

/// The step for a change that compilers vectorise badly, or else a function of each value.
macro_rules! in_registers {
    ($isa:expr, $change:ty, $portable:expr) => {
        with_lanes!($isa, V => change::<V, $change> as Step, else |pass| {
            // SAFETY: the caller supplies valid runs.
            unsafe { apply(pass, |value, _| $portable(value)) }
        })
    };
}

unsafe fn change<V: Lanes, C: Change>(pass: &Pass) {
    // SAFETY: the caller supplies valid runs, and has the instructions.
    unsafe {
        V::enter(
            #[inline(always)]
            move || casts::run::<V, C>(Cursor { dst: pass.dst, src: pass.src }, pass.count),
        )
    }
}

/// A step that applies a function to each value.
macro_rules! map {
    ($isa:expr, $change:expr) => {
        step!($isa, |pass| apply(pass, |value, _| $change(value)))
    };
}

/// A step that does Rust's `as` from an integer type.
macro_rules! from_integer {
    ($isa:expr, $from:expr, $to:ty) => {
        from_integer!($isa, $from, $to, I8 i8, I16 i16, I32 i32, I64 i64, U16 u16, U32 u32, U64 u64)
    };
    ($isa:expr, $from:expr, $to:ty, $($name:ident $type:ty),*) => {
        match $from {
            $(Type::$name => map!($isa, |value: $type| value as $to),)*
            _ => map!($isa, |value: u8| value as $to),
        }
    };
}

/// Rust's saturating `as`, for types narrower than `i32`, in a form that vectorises.
macro_rules! clamp {
    ($value:expr, $from:ty, $to:ty) => {{
        let (value, lowest, highest): ($from, _, _) =
            ($value, <$to>::MIN as $from, <$to>::MAX as $from);
        let value = if value.is_nan() { 0.0 } else { value };
        let value = if value > lowest { value } else { lowest };
        // It is now finite and in range, as the unchecked conversion needs.
        (if value < highest { value } else { highest }).to_int_unchecked::<i32>() as $to
    }};
}

/// To an integer of 32 or 64 bits, or a boolean.
macro_rules! to_long_integer {
    ($isa:expr, $from:ty, $to:expr) => {
        match $to {
            Type::I32 => map!($isa, |value: $from| {
                let fits = value.abs() < -(i32::MIN as $from);
                let whole = (if fits { value } else { 0.0 }).to_int_unchecked::<i32>();
                let limit = if value > 0.0 { i32::MAX } else { i32::MIN };
                if fits || value.is_nan() { whole } else { limit }
            }),
            Type::U32 => map!($isa, |value: $from| value as u32),
            Type::I64 => map!($isa, |value: $from| value as i64),
            Type::U64 => map!($isa, |value: $from| value as u64),
            _ => map!($isa, |value: $from| u8::from(value != 0.0)),
        }
    };
}

macro_rules! affine {
    ($isa:expr, $from:ty, $float:ty) => {
        step!($isa, |pass| match pass.terms {
            Terms::Uniform { scale, bias } => {
                let (scale, bias) = (scale as $float, bias as $float);
                apply(pass, |value: $from, _| value as $float * scale + bias)
            }
            Terms::Each { scales, biases } => {
                let (scales, biases) = (scales.cast::<$float>(), biases.cast::<$float>());
                apply(pass, |value: $from, at| value as $float * *scales.add(at) + *biases.add(at))
            }
        })
    };
}

pub fn swap_bytes(isa: Isa, size: usize) -> Step {
    match size {
        2 => map!(isa, u16::swap_bytes),
        4 => map!(isa, u32::swap_bytes),
        _ => map!(isa, u64::swap_bytes),
    }
}

/// From an integer of `size` bytes to 0 or 1.
pub fn nonzero(isa: Isa, size: usize) -> Step {
    match size {
        1 => map!(isa, |value: u8| u8::from(value != 0)),
        2 => map!(isa, |value: u16| u8::from(value != 0)),
        4 => map!(isa, |value: u32| u8::from(value != 0)),
        _ => map!(isa, |value: u64| u8::from(value != 0)),
    }
}

/// From an integer to another integer, float32 or float64.
pub fn integer_to(isa: Isa, from: Type, to: Type) -> Step {
    match (to, to.size()) {
        (Type::F32, _) => from_integer!(isa, from, f32),
        (Type::F64, _) => from_integer!(isa, from, f64),
        (_, 1) => from_integer!(isa, from, u8),
        (_, 2) => from_integer!(isa, from, u16),
        (_, 4) => from_integer!(isa, from, u32),
        _ => from_integer!(isa, from, u64),
    }
}

/// From a 64-bit integer to a float64 that rounds to any small float as the integer would.
pub fn long_to_odd_f64(isa: Isa, from: Type) -> Step {
    use minifloat::to_odd_53_bits as odd;
    match from {
        Type::I64 => map!(isa, |value: i64| odd(value as u64, value.unsigned_abs()) as i64 as f64),
        _ => map!(isa, |value: u64| odd(value, value) as f64),
    }
}

/// From any other float to float32.
pub fn float_to_f32(isa: Isa, from: Type) -> Step {
    match from {
        Type::F8(_) => step!(isa, |pass| {
            let values = &pass.format.values;
            apply(pass, |byte: u8, _| values[usize::from(byte)])
        }),
        Type::F16 => in_registers!(isa, FromHalf, minifloat::f16_to_f32),
        Type::Bf16 => map!(isa, minifloat::bf16_to_f32),
        _ => map!(isa, |value: f64| value as f32),
    }
}

/// From float64 to a float32 that rounds to any small float as the float64 would.
pub fn f64_to_odd_f32(isa: Isa) -> Step {
    map!(isa, minifloat::f64_to_odd_f32)
}

/// From float32 to any other type.
pub fn f32_to(isa: Isa, to: Type) -> Step {
    // Some steps spend their time putting lanes together, so more lanes do not help.
    let narrow = isa.narrowed();
    match to {
        Type::F8(_) => step!(isa, |pass| {
            let encode = pass.format.encoder();
            apply(pass, |value, _| encode(value))
        }),
        Type::F16 => in_registers!(narrow, ToHalf, minifloat::f32_to_f16),
        Type::Bf16 => in_registers!(isa, ToBrain, minifloat::f32_to_bf16),
        Type::F64 => map!(isa, |value: f32| f64::from(value)),
        Type::I8 => in_registers!(narrow, Saturated<1, true>, |value| clamp!(value, f32, i8)),
        Type::U8 => in_registers!(narrow, Saturated<1, false>, |value| clamp!(value, f32, u8)),
        Type::I16 => in_registers!(narrow, Saturated<2, true>, |value| clamp!(value, f32, i16)),
        Type::U16 => in_registers!(narrow, Saturated<2, false>, |value| clamp!(value, f32, u16)),
        _ => to_long_integer!(isa, f32, to),
    }
}

/// From float32 or float64 to the nearest whole number of that type, with ties to even.
pub fn round(isa: Isa, float: Type) -> Step {
    match float {
        Type::F32 => map!(isa, f32::round_ties_even),
        _ => map!(isa, f64::round_ties_even),
    }
}

/// From float64 to an integer or a boolean.
pub fn f64_to_integer(isa: Isa, to: Type) -> Step {
    match to {
        Type::I8 => map!(isa, |value| clamp!(value, f64, i8)),
        Type::U8 => map!(isa, |value| clamp!(value, f64, u8)),
        Type::I16 => map!(isa, |value| clamp!(value, f64, i16)),
        Type::U16 => map!(isa, |value| clamp!(value, f64, u16)),
        _ => to_long_integer!(isa, f64, to),
    }
}

/// Multiplies, rounds, and then adds; a fused multiply-add would make results depend on the CPU.
/// There is a step from each float type to itself, and to float32 from the integers of pixels and
/// sound samples.
pub fn affine(isa: Isa, from: Type, float: Type) -> Option<Step> {
    Some(match (from, float) {
        (Type::U8, Type::F32) => affine!(isa, u8, f32),
        (Type::U16, Type::F32) => affine!(isa, u16, f32),
        (Type::I16, Type::F32) => affine!(isa, i16, f32),
        (Type::F32, Type::F32) => affine!(isa, f32, f32),
        (Type::F64, Type::F64) => affine!(isa, f64, f64),
        _ => return None,
    })
}
