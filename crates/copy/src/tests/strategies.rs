//! What is chosen for real sizes on real CPUs. Choosing reads no memory, so these have none.

use super::{typical, vector_sets};
use crate::Job;
use crate::convert::{Conversion, Method, Scalar};
use crate::cpu::{Caches, Cpu};
use crate::isa::Isa;
use crate::kernels::transpose::{Block, Cast};
use crate::plan::Plan;
use crate::strategy::{Kernel, Stores, Strategy};

fn xeon(isa: Isa) -> Cpu {
    let caches = Caches { first: 32 << 10, second: 1 << 20, last: 33 << 20 };
    Cpu { caches, streams_fast: false, ..typical(isa) }
}

/// Gives `choose` a permutation of a dense array of `sizes[1]`, to a dense one of `sizes[0]`.
fn with_job<T>(
    source: &[usize],
    order: &[usize],
    sizes: [usize; 2],
    choose: impl Fn(&Job) -> T,
) -> T {
    let shape: Vec<_> = order.iter().map(|&axis| source[axis]).collect();
    let (mut to, mut from) = (vec![0; shape.len()], vec![0; shape.len()]);
    strided_core::dense_strides(&shape, sizes[0], &mut to);
    strided_core::dense_strides(source, sizes[1], &mut from);
    let src_strides: Vec<_> = order.iter().map(|&axis| from[axis]).collect();
    let (dst, src) = ((1 << 30) as *mut u8, (1 << 31) as *const u8);
    choose(&Job { shape: &shape, dst, dst_strides: &to, src, src_strides: &src_strides })
}

fn strategy(source: &[usize], order: &[usize], size: usize, cpu: &Cpu) -> Strategy {
    with_job(source, order, [size; 2], |job| Strategy::choose(&Plan::new(job, size), cpu))
}

/// From float32 to the type with this DLPack code and bits.
fn method(source: &[usize], order: &[usize], (code, bits): (u8, u8), cpu: &Cpu) -> Method {
    let [to, from] =
        [(code, bits), (2, 32)].map(|(code, bits)| Scalar::from_dlpack(code, bits, false).unwrap());
    with_job(source, order, [to.itemsize(), 4], |job| {
        Method::choose(&Conversion::new(job, to, from, None, cpu.isa).unwrap().unwrap(), cpu)
    })
}

#[test]
fn a_large_dense_copy_has_the_stores_that_its_cpu_does_best() {
    for isa in vector_sets() {
        let dense = |bytes, cpu| strategy(&[bytes], &[0], 1, &cpu);
        assert_eq!(dense(4 << 20, typical(isa)), Strategy::Whole(Kernel::Memcpy));
        assert_eq!(
            dense(64 << 20, typical(isa)),
            Strategy::Whole(Kernel::Fetched { streams: true })
        );
        assert_eq!(dense(64 << 20, xeon(isa)), Strategy::Whole(Kernel::Fetched { streams: false }));
        for (threads, stores) in [(2, Stores::Fetched), (8, Stores::Streamed)] {
            let chosen = dense(64 << 20, Cpu { threads, ..xeon(isa) });
            assert!(
                matches!(chosen, Strategy::Tiles { tiles, .. } if tiles.stores == stores && !tiles.buffers)
            );
        }
    }
}

#[test]
fn a_transpose_streams_once_it_outgrows_the_last_cache() {
    for isa in vector_sets() {
        let streams = |cpu: Cpu, last| {
            let cpu = Cpu { caches: Caches { last, ..cpu.caches }, ..cpu };
            let Strategy::Panels { panels, .. } = strategy(&[1000, 1000], &[1, 0], 4, &cpu) else {
                panic!()
            };
            panels.streams
        };
        for cpu in [typical(isa), xeon(isa)] {
            assert_eq!([streams(cpu, 8 << 20), streams(cpu, 32 << 20)], [true, false]);
        }
    }
}

#[test]
fn a_copy_that_fits_the_caches_has_no_buffer() {
    let cases: [(&[usize], &[usize], usize); 6] = [
        (&[384, 512], &[1, 0], 4),
        (&[1080, 1920], &[1, 0], 1),
        (&[720, 1280, 3], &[1, 0, 2], 1),
        (&[720, 1280, 3], &[2, 0, 1], 1),
        (&[128, 12, 64], &[1, 0, 2], 4),
        (&[258, 70, 3, 2], &[3, 1, 0, 2], 4),
    ];
    for (isa, (source, order, size)) in
        vector_sets().into_iter().flat_map(|isa| cases.map(|case| (isa, case)))
    {
        let is_direct = match strategy(source, order, size, &typical(isa)) {
            Strategy::Whole(kernel) => !kernel.streams(),
            Strategy::Panels { panels, .. } => !panels.stages && !panels.streams,
            Strategy::Tiles { tiles, .. } => {
                !tiles.packs && !tiles.buffers && tiles.stores == Stores::Cached
            }
        };
        assert!(is_direct, "{source:?} {order:?} with {isa:?}");
    }
}

#[test]
fn cold_copies_with_short_runs_go_by_buffered_tiles() {
    for isa in vector_sets() {
        let chosen = strategy(&[21, 27, 12, 26, 62], &[4, 1, 3, 0, 2], 2, &typical(isa));
        assert!(
            matches!(chosen, Strategy::Tiles { tiles, .. } if tiles.buffers && tiles.stores == Stores::Streamed)
        );
    }
}

#[test]
fn threads_share_only_what_repays_waking_them() {
    let cpu = Cpu { threads: 8, bytes_per_thread: 1 << 20, ..typical(Isa::Portable) };
    let threads = |bytes| match strategy(&[bytes], &[0], 1, &cpu) {
        Strategy::Whole(_) => 1,
        Strategy::Panels { threads, .. } | Strategy::Tiles { threads, .. } => threads,
    };
    assert_eq!([1 << 10, (2 << 20) - 1, 3 << 20, 1 << 30].map(threads), [1, 1, 3, 8]);
}

#[test]
fn casts_cross_the_data_once() {
    for cpu in vector_sets().into_iter().map(typical) {
        assert_eq!(method(&[1_000_000], &[0], (1, 8), &cpu), Method::Row);
        let weights = method(&[768, 3072], &[1, 0], (2, 16), &cpu);
        assert!(
            matches!(weights, Method::Panels { panels, .. } if panels.block == Block::Cast(Cast::F32ToF16))
        );
        for (to, first) in [((1, 8), true), ((2, 64), false)] {
            let picture = method(&[3, 512, 512], &[1, 2, 0], to, &cpu);
            assert!(
                matches!(picture, Method::Tiles { converts_first, .. } if converts_first == first)
            );
        }
    }
}

#[test]
fn avx512_is_used_only_when_it_is_named() {
    let all = Isa::available();
    for &isa in &all {
        assert_eq!(Isa::pick(&all, Some(isa.name())), isa);
    }
    assert_eq!(Isa::pick(&all, Some("mmx")), Isa::pick(&all, None));
    assert_eq!(Isa::pick(&all[..1], Some("avx512")), Isa::Portable);
    #[cfg(avx512)]
    assert_eq!(Isa::pick(&[Isa::Portable, Isa::Avx2, Isa::Avx512], None), Isa::Avx2);
}

#[test]
fn caches_that_are_hidden_or_made_up_get_real_sizes() {
    let sizes = |caches: Caches| [caches.first, caches.second, caches.last].map(|size| size >> 10);
    assert_eq!(sizes(Caches::from_levels(|_| None)), [32, 512, 16384]);
    assert_eq!(sizes(Caches::from_levels(|_| Some(0))), [16, 256, 512]);
    let real = |level| Some([48 << 10, 2 << 20, 105 << 20][usize::from(level) - 1]);
    assert_eq!(sizes(Caches::from_levels(real)), [48, 2048, 105 << 10]);
}
