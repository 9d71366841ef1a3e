//! What is chosen for real sizes on real CPUs. Choosing reads no memory, so these have none.

use super::{typical, vector_sets};
use crate::Job;
use crate::convert::{Conversion, Method, Scalar};
use crate::cpu::{Caches, Cpu, Design};
use crate::isa::Isa;
use crate::kernels::transpose::{Block, Cast};
use crate::plan::Plan;
use crate::strategy::{Kernel, Stores, Strategy};

fn early_xeon(isa: Isa) -> Cpu {
    let caches = Caches { first: 32 << 10, second: 1 << 20, last: 33 << 20 };
    Cpu { threads: 1, ..Cpu::new(Design::EarlyXeon, caches, &[isa], Some(isa.name())) }
}

fn later_xeon(isa: Isa) -> Cpu {
    let caches = Caches { first: 48 << 10, second: 1280 << 10, last: 48 << 20 };
    Cpu { threads: 1, ..Cpu::new(Design::LaterXeon, caches, &[isa], Some(isa.name())) }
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
        Method::choose(&Conversion::new(job, to, from, None, cpu.row_isa).unwrap().unwrap(), cpu)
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
        assert_eq!(
            dense(64 << 20, early_xeon(isa)),
            Strategy::Whole(Kernel::Fetched { streams: false })
        );
        assert_eq!(dense(8 << 20, later_xeon(isa)), Strategy::Whole(Kernel::Memcpy));
        assert_eq!(dense(64 << 20, later_xeon(isa)), dense(64 << 20, typical(isa)));
        for (threads, stores) in [(2, Stores::Fetched), (8, Stores::Streamed)] {
            let chosen = dense(64 << 20, Cpu { threads, ..early_xeon(isa) });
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
        for cpu in [typical(isa), early_xeon(isa)] {
            assert_eq!([streams(cpu, 8 << 20), streams(cpu, 32 << 20)], [true, false]);
        }
    }
}

#[test]
fn a_later_xeon_streams_transposes_that_would_fit_its_last_cache() {
    for isa in vector_sets() {
        let streams = |source: &[usize], order: &[usize], cpu: Cpu| matches!(strategy(source, order, 4, &cpu), Strategy::Panels { panels, .. } if panels.streams);
        let xeon = later_xeon(isa);
        assert!(streams(&[1400, 1400], &[1, 0], xeon));
        assert!(!streams(&[1000, 1000], &[1, 0], xeon));
        assert!(!streams(&[1400, 1400], &[1, 0], Cpu { threads: 16, ..xeon }));
        assert!(!streams(&[1400, 1400], &[1, 0], typical(isa)));
        assert!(!streams(&[1400, 1400], &[1, 0], early_xeon(isa)));
        let weights = method(&[768, 3072], &[1, 0], (2, 16), &xeon);
        assert!(matches!(weights, Method::Panels { panels, .. } if panels.streams));

        // Long items and a few columns are written in order.
        let others: [(&[usize], &[usize]); 2] =
            [(&[2048, 16, 64], &[1, 0, 2]), (&[300_000, 6], &[1, 0])];
        for (source, order) in others {
            let plain = Cpu { scatters_fast: true, ..xeon };
            assert_eq!(strategy(source, order, 4, &xeon), strategy(source, order, 4, &plain));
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
fn an_instruction_set_that_is_named_is_used_throughout_if_the_cpu_has_it() {
    let (all, caches) = (Isa::available(), Caches::detect());
    for design in [Design::EarlyXeon, Design::LaterXeon, Design::Other] {
        let sets = |available, name| {
            let cpu = Cpu::new(design, caches, available, name);
            [cpu.isa, cpu.row_isa]
        };
        for &isa in &all {
            assert_eq!(sets(&all, Some(isa.name())), [isa; 2]);
        }
        assert_eq!(sets(&all, Some("mmx")), sets(&all, None));
        assert_eq!(sets(&all[..1], Some("avx512")), [Isa::Portable; 2]);
    }
}

#[test]
#[cfg(avx512)]
fn avx512_is_the_default_only_for_the_rows_of_a_later_xeon() {
    let sets = |design| {
        let all = [Isa::Portable, Isa::Avx2, Isa::Avx512];
        let cpu = Cpu::new(design, Caches::detect(), &all, None);
        [cpu.isa, cpu.row_isa]
    };
    assert_eq!(sets(Design::LaterXeon), [Isa::Avx2, Isa::Avx512]);
    assert_eq!([Design::EarlyXeon, Design::Other].map(sets), [[Isa::Avx2; 2]; 2]);
}

#[test]
fn xeons_are_known_by_their_instructions_and_last_cache() {
    let design = |is_intel_with_avx512, has_vbmi, mebibytes: usize| {
        let caches = Caches { last: mebibytes << 20, ..Caches::detect() };
        Design::of(is_intel_with_avx512, has_vbmi, caches)
    };
    assert_eq!(design(true, false, 33), Design::EarlyXeon);
    assert_eq!(design(true, true, 48), Design::LaterXeon);
    assert_eq!([design(true, true, 12), design(false, true, 32)], [Design::Other; 2]);
}

#[test]
fn caches_that_are_hidden_or_made_up_get_real_sizes() {
    let sizes = |caches: Caches| [caches.first, caches.second, caches.last].map(|size| size >> 10);
    assert_eq!(sizes(Caches::from_levels(|_| None)), [32, 512, 16384]);
    assert_eq!(sizes(Caches::from_levels(|_| Some(0))), [16, 256, 512]);
    let real = |level| Some([48 << 10, 2 << 20, 105 << 20][usize::from(level) - 1]);
    assert_eq!(sizes(Caches::from_levels(real)), [48, 2048, 105 << 10]);
}
