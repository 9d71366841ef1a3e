//! The values of every cast are held against NumPy and ml_dtypes by the TypeScript tests. These
//! show that no layout, tiling or instruction set changes them.

use proptest::prelude::*;
use proptest::sample::select;
use strided_core::Code;

use super::layouts::{Placement, Trial, pair, placement};
use super::{check, cpus, instruction_sets, miniature, typical, vector_sets};
use crate::convert::{Conversion, Method, convert};
use crate::cpu::Cpu;
use crate::isa::Isa;
use crate::{Affine, Job, Scalar};

fn scalar(code: u8, bits: u8) -> Scalar {
    Scalar::from_dlpack(code, bits, false).unwrap()
}

fn scalars() -> Vec<Scalar> {
    let kinds = (0..20).flat_map(|code| [8, 16, 32, 64].map(|bits| (code, bits)));
    let orders = kinds.flat_map(|(code, bits)| {
        [false, true].map(|swapped| Scalar::from_dlpack(code, bits, swapped))
    });
    let mut scalars: Vec<_> = orders.flatten().collect();
    scalars.dedup();
    scalars
}

/// Converts a dense run.
fn cast(bytes: &[u8], to: Scalar, from: Scalar, affine: Option<&Affine>, isa: Isa) -> Vec<u8> {
    let count = bytes.len() / from.itemsize();
    let mut result = vec![0; count * to.itemsize()];
    let job = Job {
        shape: &[count],
        dst: result.as_mut_ptr(),
        dst_strides: &[to.itemsize() as isize],
        src: bytes.as_ptr(),
        src_strides: &[from.itemsize() as isize],
    };
    // SAFETY: both sides hold `count` values.
    unsafe { convert(&job, to, from, affine, &typical(isa)).unwrap() };
    result
}

fn assert_converts(trial: &Trial, to: Scalar, from: Scalar, affine: Option<&Affine>, cpus: &[Cpu]) {
    let expected = trial.expect(|index, value, result| {
        let pick =
            |terms: &[f64], axis: usize| [terms[if terms.len() == 1 { 0 } else { index[axis] }]];
        let terms =
            affine.map(|affine| (pick(affine.scale, affine.axis), pick(affine.bias, affine.axis)));
        let affine = terms.as_ref().map(|(scale, bias)| Affine { scale, bias, axis: 0 });
        result.copy_from_slice(&cast(value, to, from, affine.as_ref(), Isa::Portable));
    });
    for cpu in cpus {
        // SAFETY: the trial's memory holds both sides.
        trial.assert(&expected, cpu, |job| unsafe { convert(job, to, from, affine, cpu).unwrap() });
    }
}

#[test]
fn any_conversion_matches_converting_one_element_at_a_time() {
    let types = (select(scalars()), select(scalars()));
    let terms = proptest::option::weighted(0.7, (0..12_usize, any::<[bool; 2]>()));
    check(
        700,
        (pair(), types, terms, placement(), cpus()),
        |(pair, (to, from), terms, placement, cpus)| {
            let trial = Trial::of(&pair, [to.itemsize(), from.itemsize()], placement);
            let (axis, varies) = terms.unwrap_or_default();
            let axis = axis % trial.shape.len().max(1);
            let [scale, bias] = [0, 1].map(|term| {
                let count =
                    trial.shape.get(axis).filter(|_| varies[term]).map_or(1, |&extent| extent);
                (0..count).map(|index| (index + term) as f64 * 0.37 - 1.1).collect::<Vec<_>>()
            });
            let affine = terms.map(|_| Affine { scale: &scale, bias: &bias, axis });
            assert_converts(&trial, to, from, affine.as_ref(), &cpus);
        },
    );
}

#[test]
fn pixels_are_normalised_into_planes_or_in_place_order_and_back() {
    let (float, byte) = (scalar(2, 32), scalar(1, 8));
    let affine = Affine { scale: &[0.1, 0.2, 0.3], bias: &[-1.0, 0.0, 7.0], axis: 1 };
    let sets = instruction_sets().into_iter();
    let cpus: Vec<_> =
        sets.flat_map(|isa| [false, true].map(|cold| miniature(isa, 2, cold, 4096))).collect();
    let placement = Placement::Apart { dst: 1, src: 0 };
    for floats in [[4, 5600], [4, -5600], [12, 4], [-12, -4]] {
        let trial = Trial::new(&[1400, 3], [&floats, &[3, 1]], [4, 1], placement);
        assert_converts(&trial, float, byte, Some(&affine), &cpus);
        let trial = Trial::new(&[1400, 3], [&[3, 1], &floats], [1, 4], placement);
        assert_converts(&trial, byte.rounding(true), float, Some(&affine), &cpus);
    }
}

#[test]
fn a_cast_in_registers_gives_what_a_dense_one_does() {
    let [single, double, half, brain] =
        [(2, 32), (2, 64), (2, 16), (4, 16)].map(|(code, bits)| scalar(code, bits));
    let others = [half, brain, double, scalar(1, 8), scalar(0, 8), scalar(0, 16)];
    let both_ways = others.into_iter().flat_map(|other| [(single, other), (other, single)]);
    for (to, from) in
        both_ways.chain([(scalar(0, 32), scalar(0, 64)), (scalar(1, 32), scalar(0, 64))])
    {
        let (sizes, placement) =
            ([to.itemsize(), from.itemsize()], Placement::Apart { dst: 3, src: 1 });
        let trial = Trial::to_dense(
            &[19, if sizes[0] == 1 { 790 } else { 639 }],
            &[1, 19],
            sizes,
            placement,
        );
        let expected = trial.expect(|_, value, result| {
            result.copy_from_slice(&cast(value, to, from, None, Isa::Portable))
        });
        for cpu in
            vector_sets().into_iter().flat_map(|isa| [typical(isa), miniature(isa, 2, true, 8192)])
        {
            trial.assert(&expected, (to, from, cpu), |job| {
                let conversion = Conversion::new(job, to, from, None, cpu.row_isa).unwrap().unwrap();
                let method = Method::choose(&conversion, &cpu);
                assert!(matches!(method, Method::Panels { panels, .. } if panels.streams == (cpu.threads == 2)));
                // SAFETY: the trial's memory holds both sides, apart.
                unsafe { conversion.run_by(&method, &cpu).unwrap() }
            });
        }
    }
}

#[test]
fn small_floats_in_software_and_in_vectors_agree_on_every_value_and_tie() {
    let (single, halves) =
        (scalar(2, 32), (0..=u16::MAX).flat_map(u16::to_ne_bytes).collect::<Vec<_>>());
    for (half, tie) in [(scalar(2, 16), 0x1000), (scalar(4, 16), 0x8000)] {
        let singles = cast(&halves, single, half, None, Isa::Portable);
        let near = |bytes: &[u8; 4]| {
            [0, tie - 1, tie, tie + 1].map(|above| u32::from_ne_bytes(*bytes) + above)
        };
        let ties: Vec<u8> =
            singles.as_chunks().0.iter().flat_map(near).flat_map(u32::to_ne_bytes).collect();
        let rounded = cast(&ties, half, single, None, Isa::Portable);
        for isa in vector_sets() {
            assert!(singles == cast(&halves, single, half, None, isa));
            assert!(rounded == cast(&ties, half, single, None, isa));
        }
    }
}

#[test]
fn floats_become_integers_as_rust_saturates_them() {
    let edges = (0..=64).map(|power| 2_f64.powi(power)).chain([0.0, f64::INFINITY, f64::NAN]);
    let doubles: Vec<f64> =
        edges.flat_map(|edge| [edge, edge - 0.5, edge - 1.0]).flat_map(|x| [x, -x]).collect();
    macro_rules! assert_saturates {
        ($float:ty: $($integer:ty),*) => {$(
            let values = doubles.iter().map(|&value| value as $float);
            let bytes: Vec<u8> = values.clone().flat_map(<$float>::to_ne_bytes).collect();
            let expected: Vec<u8> = values.flat_map(|value| (value as $integer).to_ne_bytes()).collect();
            let to = scalar((<$integer>::MIN == 0).into(), <$integer>::BITS as u8);
            for isa in instruction_sets() {
                assert_eq!(cast(&bytes, to, scalar(2, 8 * size_of::<$float>() as u8), None, isa), expected);
            }
        )*};
    }
    assert_saturates!(f32: i8, u8, i16, u16, i32, u32, i64, u64);
    assert_saturates!(f64: i8, u8, i16, u16, i32, u32, i64, u64);
}

#[test]
fn a_change_of_byte_order_keeps_a_signalling_nan() {
    let swapped = Scalar::from_dlpack(2, 32, true).unwrap();
    let result =
        cast(&0x7f80_0001_u32.to_ne_bytes(), swapped, scalar(2, 32), None, Cpu::current().isa);
    assert_eq!(result, 0x0100_807f_u32.to_ne_bytes());
}

#[test]
fn only_real_dtypes_are_scalars() {
    assert_eq!(scalars().len(), 21 + 10);
    for (code, bits) in [(5, 64), (3, 64), (17, 4), (2, 8), (0, 128), (6, 16)] {
        assert_eq!(Scalar::from_dlpack(code, bits, false).unwrap_err().code, Code::Dtype);
    }
}

#[test]
fn terms_that_do_not_fit_the_axis_are_refused_before_any_write() {
    let trial =
        Trial::new(&[2, 3], [&[3, 1], &[3, 1]], [1, 1], Placement::Apart { dst: 0, src: 0 });
    for (scale, axis) in [(&[1.0, 2.0][..], 1), (&[], 0), (&[1.0, 2.0], 2)] {
        let affine = Affine { scale, bias: &[1.0], axis };
        trial.assert(&trial.expect(|_, _, _| {}), affine, |job| {
            // SAFETY: the trial's memory holds both sides.
            let outcome = unsafe { crate::convert(job, scalar(1, 8), scalar(1, 8), Some(&affine)) };
            assert_eq!(outcome.unwrap_err().code, Code::Argument);
        });
    }
}
