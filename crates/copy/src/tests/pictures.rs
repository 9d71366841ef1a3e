//! Every instruction set resizes and decodes as plain arithmetic does. Each buffer ends at its last
//! byte, so that valgrind sees a kernel that passes it.

use proptest::prelude::*;

use super::{check, instruction_sets, miniature};
use crate::picture::{Matrix, Picture, Piece, Table, decode, resize};

fn noise(size: usize, seed: usize) -> Vec<u8> {
    (0..size).map(|at| ((at + seed).wrapping_mul(0x9e37_79b1) >> 13) as u8).collect()
}

/// Windows that move evenly along an axis, with weights of both signs.
struct Weights {
    starts: Vec<u32>,
    whole: Vec<i32>,
    halves: Vec<i16>,
    taps: usize,
}

impl Weights {
    fn new(from: usize, to: usize, taps: usize) -> Self {
        let starts: Vec<_> = (0..to).map(|at| (at * from / to) as u32).collect();
        let weight = |(at, byte): (usize, u8)| match starts[at / taps] as usize + at % taps < from {
            true => (i32::from(byte) - 70) * 40_001 / taps as i32,
            false => 0,
        };
        let whole: Vec<_> = noise(to * taps, from).into_iter().enumerate().map(weight).collect();
        let halves = whole.chunks(taps).flat_map(|window| {
            let high =
                window.iter().map(|&weight| ((weight - i32::from(weight as i16)) >> 16) as i16);
            window.iter().map(|&weight| weight as i16).chain(high)
        });
        Self { halves: halves.collect(), starts, whole, taps }
    }

    fn table(&self) -> Table<'_> {
        Table { starts: &self.starts, weights: self.halves.as_ptr() as usize, taps: self.taps }
    }

    fn apply(&self, position: usize, value: impl Fn(usize) -> u8) -> u8 {
        let window = self.whole[position * self.taps..][..self.taps].iter();
        let terms =
            window.zip(self.starts[position] as usize..).filter(|(weight, _)| **weight != 0);
        let total: i32 = terms.map(|(weight, at)| weight * i32::from(value(at))).sum();
        ((total + (1 << 21)) >> 22).clamp(0, 255) as u8
    }
}

#[test]
fn resizes_are_the_weighted_sums() {
    let sizes = (1..40_usize, 1..60_usize, 1..25_usize, 1..40_usize);
    let pixels = (1..=4_usize, 0..3_usize, 1..4_usize, 1..4_usize, any::<[bool; 2]>());
    check(60, (sizes, pixels), |((height, width, rows, columns), pixels)| {
        let (channels, gap, tall, wide, [is_down_first, is_reversed]) = pixels;
        let step = channels + gap;
        let bytes = noise(height * width * step - gap, width);
        let (first, channel_step) = if is_reversed { (channels - 1, -1) } else { (0, 1) };
        let strides = [(width * step) as isize, step as isize, channel_step];
        let src = Picture {
            address: bytes.as_ptr() as usize + first,
            shape: [height, width, channels],
            strides,
        };
        let down = Weights::new(height, rows, 2 * tall);
        let across = Weights::new(width, columns, wide * if channels == 1 { 8 } else { 2 });
        let expected: Vec<_> = (0..rows * columns * channels)
            .map(|at| {
                let (y, x, channel) =
                    (at / channels / columns, at / channels % columns, at % channels);
                let byte =
                    |y: usize, x: usize| bytes[(y * width + x) * step + first.abs_diff(channel)];
                match is_down_first {
                    true => across.apply(x, |column| down.apply(y, |row| byte(row, column))),
                    false => down.apply(y, |row| across.apply(x, |column| byte(row, column))),
                }
            })
            .collect();
        for isa in instruction_sets() {
            let mut found = vec![0_u8; expected.len()];
            let strides = [(columns * channels) as isize, channels as isize, 1];
            let dst = Picture {
                address: found.as_mut_ptr() as usize,
                shape: [rows, columns, channels],
                strides,
            };
            let piece =
                Piece { dst, src, tables: Some([down.table(), across.table()]), is_down_first };
            assert!(piece.is_sound());
            // SAFETY: the piece is sound, and lies within the two vectors.
            unsafe { resize(&[piece], None, &miniature(isa, tall, false, 4096)) }.unwrap();
            assert_eq!(found, expected, "{isa:?}");
        }
    });
}

#[test]
fn tables_that_leave_the_picture_are_not_sound() {
    let side = Picture { address: 0, shape: [2, 2, 1], strides: [2, 1, 1] };
    let is_sound = |starts: &[u32], taps: [usize; 2]| {
        let tables = Some(taps.map(|taps| Table { starts, weights: 0, taps }));
        Piece { dst: side, src: side, tables, is_down_first: false }.is_sound()
    };
    assert!(is_sound(&[0, 1], [2, 8]) && is_sound(&[1, 1], [0, 0]));
    assert!([&[0, 2][..], &[1, 0], &[0]].iter().all(|starts| !is_sound(starts, [2, 8])));
    assert!([[1, 8], [2, 2], [2, 0]].iter().all(|&taps| !is_sound(&[0, 1], taps)));
}

#[test]
fn vectors_decode_as_the_plain_loop_does() {
    let matrix = Matrix {
        black: 16,
        luma: 4769,
        offset: 4189,
        red_from_v: 7343,
        green_from_u: -873,
        green_from_v: -2183,
        blue_from_u: 8652,
    };
    check(40, (1..5_usize, 1..200_usize, any::<bool>()), |(height, width, is_paired)| {
        let (rows, columns) = (height.div_ceil(2), width.div_ceil(2));
        let (luma, chroma) = (noise(height * width, 1), noise(2 * rows * columns, 2));
        let side = |address: usize, shape: [usize; 3], step: usize| Picture {
            address,
            shape,
            strides: [(shape[1] * step) as isize, step as isize, 1],
        };
        let (step, apart) = if is_paired { (2, 1) } else { (1, rows * columns) };
        let [u, v] =
            [0, apart].map(|at| side(chroma.as_ptr() as usize + at, [rows, columns, 1], step));
        let planes = [side(luma.as_ptr() as usize, [height, width, 1], 1), u, v];
        let decoded = |isa| {
            let mut rgb = vec![0_u8; 3 * height * width];
            let dst = side(rgb.as_mut_ptr() as usize, [height, width, 3], 3);
            // SAFETY: each side lies within its vector.
            unsafe { decode(&dst, &planes, is_paired, &matrix, &miniature(isa, 1, false, 4096)) }
                .unwrap();
            rgb
        };
        let results: Vec<_> = instruction_sets().into_iter().map(decoded).collect();
        assert!(
            results.iter().all(|rgb| *rgb == results[0]) && results[0].iter().any(|&byte| byte > 0)
        );
    });
}
