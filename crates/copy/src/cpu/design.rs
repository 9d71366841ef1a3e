//! The designs of CPU that copy best in ways of their own.

use super::caches::Caches;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Design {
    /// Skylake to Cooper Lake. A core keeps few streaming stores in flight, and AVX-512 slows its clock.
    EarlyXeon,
    /// From Ice Lake on. A core streams fast, and scatters slowly to the last cache.
    LaterXeon,
    Other,
}

impl Design {
    pub fn detect(caches: Caches) -> Self {
        #[cfg(target_arch = "x86_64")]
        let (is_intel_with_avx512, has_vbmi) = (
            crate::isa::has_avx512()
                && raw_cpuid::CpuId::new()
                    .get_vendor_info()
                    .is_some_and(|it| it.as_str() == "GenuineIntel"),
            is_x86_feature_detected!("avx512vbmi"),
        );
        #[cfg(not(target_arch = "x86_64"))]
        let (is_intel_with_avx512, has_vbmi) = (false, false);
        Self::of(is_intel_with_avx512, has_vbmi, caches)
    }

    /// VBMI came with Ice Lake. The laptops and desktops that have it have at most 24 MiB of cache.
    pub fn of(is_intel_with_avx512: bool, has_vbmi: bool, caches: Caches) -> Self {
        match (is_intel_with_avx512, has_vbmi) {
            (true, false) => Self::EarlyXeon,
            (true, true) if caches.last > 24 << 20 => Self::LaterXeon,
            _ => Self::Other,
        }
    }
}
