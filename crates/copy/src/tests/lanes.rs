//! Each vector type does what the kernels take it to do.

use super::vector_sets;
use crate::lanes::{LANE, Lanes, Vector, with_lanes};

fn bytes_of<V: Lanes>(vector: V) -> Vec<u8> {
    let mut bytes = vec![0; V::WIDTH];
    // SAFETY: there is room for a vector.
    unsafe { vector.store(bytes.as_mut_ptr()) };
    bytes
}

/// # Safety
/// The CPU has the instructions.
unsafe fn assert_moves_bytes<V: Lanes>() {
    let bytes: Vec<u8> = (0..2 * V::WIDTH as u8).collect();
    let (first, second) = bytes.split_at(V::WIDTH);
    // SAFETY: each half is a vector.
    unsafe {
        let (a, b) =
            (V::load(first.as_ptr()), V::load_lanes(|lane| second[lane * LANE..].as_ptr()));
        assert_eq!(bytes_of(b), second);
        assert_eq!(
            bytes_of(a.or(b)),
            second.iter().zip(first).map(|(b, a)| a | b).collect::<Vec<_>>()
        );
        for size in [1, 2, 4, 8, LANE] {
            let group = if size == LANE { V::WIDTH } else { LANE };
            let (mut low, mut high) = (vec![], vec![]);
            for (a, b) in first.chunks(group).zip(second.chunks(group)) {
                let turns = a.chunks(size).zip(b.chunks(size)).flat_map(|(a, b)| [a, b].concat());
                low.extend(turns.clone().take(group));
                high.extend(turns.skip(group));
            }
            let zipped = a.interleave(b, size);
            assert_eq!((bytes_of(zipped.0), bytes_of(zipped.1)), (low, high), "{size}");
        }
        let picks: Vec<u8> = (0..V::WIDTH)
            .map(|at| if at % 5 == 0 { 0x80 } else { (at * 7 % LANE) as u8 })
            .collect();
        let picked = |(at, &pick): (usize, &u8)| {
            if pick == 0x80 { 0 } else { second[at / LANE * LANE + pick as usize] }
        };
        let shuffled = b.shuffle(V::load(picks.as_ptr()));
        assert_eq!(bytes_of(shuffled), picks.iter().enumerate().map(picked).collect::<Vec<_>>());
    }
}

#[test]
fn vectors_interleave_and_shuffle_as_described() {
    for isa in vector_sets() {
        // SAFETY: the CPU has these instructions.
        with_lanes!(isa, V => unsafe { assert_moves_bytes::<V>() });
        assert_eq!(with_lanes!(isa, V => V::LANES), isa.lanes());
    }
}
