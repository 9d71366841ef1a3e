//! Finds the steps from one type to another, and runs them over a dense row.

use std::mem::MaybeUninit;

use smallvec::SmallVec;

use super::pass::{Pass, Terms};
use super::scalar::{Scalar, Type};
use super::steps::{self, Step};
use crate::isa::Isa;
use crate::kernels::cursor::Cursor;
use crate::kernels::transpose::Cast;
use crate::minifloat::{FLOAT8, Format};

/// The values that pass from step to step at a time, staying in the first-level cache.
const CHUNK: usize = 512;

#[repr(align(64))]
struct Chunk(MaybeUninit<[f64; CHUNK]>);

/// A whole conversion. Every value is rounded once, or once for each operation of the arithmetic.
pub struct Chain {
    steps: SmallVec<[(Step, &'static Format); 8]>,
    pub dst_size: usize,
    pub src_size: usize,
    /// The float type that scale and bias use.
    pub arithmetic: Type,
    /// The whole conversion, if a transpose can make it in registers.
    pub cast: Option<Cast>,
    /// The integer type that floats are rounded for.
    rounded: Option<Type>,
}

fn in_registers(dst: Scalar, src: Scalar) -> Option<Cast> {
    use Type::*;
    Some(match (src.ty, dst.ty) {
        _ if src.swapped || dst.swapped || dst.rounds && src.ty.is_float() => return None,
        (F32, F16) => Cast::F32ToF16,
        (F32, Bf16) => Cast::F32ToBf16,
        (F32, U8) => Cast::F32ToU8,
        (F32, I8) => Cast::F32ToI8,
        (F32, I16) => Cast::F32ToI16,
        (F32, F64) => Cast::F32ToF64,
        (F16, F32) => Cast::F16ToF32,
        (Bf16, F32) => Cast::Bf16ToF32,
        (U8, F32) => Cast::U8ToF32,
        (I8, F32) => Cast::I8ToF32,
        (I16, F32) => Cast::I16ToF32,
        (F64, F32) => Cast::F64ToF32,
        (I64 | U64, I32 | U32) => Cast::I64ToI32,
        _ => return None,
    })
}

impl Chain {
    pub fn new(dst: Scalar, src: Scalar, affine: bool, isa: Isa) -> Self {
        let wide = src.ty.needs_float64() || dst.ty.needs_float64();
        let arithmetic = if wide { Type::F64 } else { Type::F32 };
        let mut chain = Self {
            steps: SmallVec::new(),
            dst_size: dst.itemsize(),
            src_size: src.itemsize(),
            arithmetic,
            cast: in_registers(dst, src).filter(|_| !affine),
            rounded: dst.rounds.then_some(dst.ty),
        };
        if (dst.ty, dst.swapped) == (src.ty, src.swapped) && !affine {
            return chain;
        }
        if src.swapped {
            chain.push(steps::swap_bytes(isa, chain.src_size));
        }
        if affine {
            let step = steps::affine(isa, src.ty, arithmetic).or_else(|| {
                chain.cast(src.ty, arithmetic, isa);
                steps::affine(isa, arithmetic, arithmetic)
            });
            chain.push(step.expect("every float type has its own step"));
            chain.cast(arithmetic, dst.ty, isa);
        } else {
            chain.cast(src.ty, dst.ty, isa);
        }
        if dst.swapped {
            chain.push(steps::swap_bytes(isa, chain.dst_size));
        }
        chain
    }

    /// Whether the bits stay as they are.
    pub fn is_copy(&self) -> bool {
        self.steps.is_empty()
    }

    fn push(&mut self, step: Step) {
        self.push_for(Type::F32, step);
    }

    /// Adds a step that reads or writes `ty`.
    fn push_for(&mut self, ty: Type, step: Step) {
        self.steps.push((step, if let Type::F8(kind) = ty { kind.format() } else { &FLOAT8[0] }));
    }

    fn cast(&mut self, mut from: Type, to: Type, isa: Isa) {
        use Type::{Bool, F32, F64, I64, U8, U64};
        while from != to {
            if matches!(from, F32 | F64) && self.rounded == Some(to) {
                self.push(steps::round(isa, from));
            }
            let (step, reached) = match from {
                F32 => (steps::f32_to(isa, to), to),
                F64 if to.is_small_float() => (steps::f64_to_odd_f32(isa), F32),
                F64 if to != F32 => (steps::f64_to_integer(isa, to), to),
                _ if from.is_float() => (steps::float_to_f32(isa, from), F32),
                // Any byte but 0 is true.
                Bool => (steps::nonzero(isa, 1), U8),
                _ if to == Bool => (steps::nonzero(isa, from.size()), Bool),
                I64 | U64 if to.is_small_float() => (steps::long_to_odd_f64(isa, from), F64),
                _ if to.is_small_float() => {
                    let exact = if from.needs_float64() { F64 } else { F32 };
                    (steps::integer_to(isa, from, exact), exact)
                }
                _ if !to.is_float() && to.size() == from.size() => return,
                _ => (steps::integer_to(isa, from, to), to),
            };
            self.push_for(if from == F32 { reached } else { from }, step);
            from = reached;
        }
    }

    /// Converts `count` values.
    ///
    /// # Safety
    /// Each side, and any table of terms, is a valid dense run of that many; the sides share no byte.
    pub unsafe fn run(&self, at: Cursor, count: usize, terms: Terms) {
        let mut chunks = [const { Chunk(MaybeUninit::uninit()) }; 2];
        let between = chunks.each_mut().map(|chunk| chunk.0.as_mut_ptr().cast::<u8>());
        let stride = if self.steps.len() == 1 { count } else { CHUNK };
        let mut done = 0;
        while done < count {
            let terms = match terms {
                Terms::Each { scales, biases } => {
                    let offset = done * self.arithmetic.size();
                    Terms::Each {
                        scales: scales.wrapping_add(offset),
                        biases: biases.wrapping_add(offset),
                    }
                }
                uniform => uniform,
            };
            let mut src = at.src.wrapping_add(done * self.src_size);
            for (index, &(step, format)) in self.steps.iter().enumerate() {
                let last = index + 1 == self.steps.len();
                let dst = if last {
                    at.dst.wrapping_add(done * self.dst_size)
                } else {
                    between[index % 2]
                };
                // SAFETY: a chunk holds `CHUNK` values of any type, and the step before filled `src`.
                unsafe { step(&Pass { dst, src, count: stride.min(count - done), format, terms }) };
                src = dst;
            }
            done += stride;
        }
    }
}
