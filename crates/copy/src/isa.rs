//! The instruction sets that kernels are compiled for.

/// The instructions that kernels may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isa {
    /// Plain loops, for any CPU.
    Portable,
    /// With F16C.
    #[cfg(target_arch = "x86_64")]
    Avx2,
    /// The F, BW, DQ and VL parts.
    #[cfg(avx512)]
    Avx512,
    #[cfg(target_arch = "aarch64")]
    Neon,
    /// Pairs of AVX2 or NEON registers, which test the kernels at a width that the CPU may lack.
    #[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
    Paired,
}

impl Isa {
    /// Those that this CPU has, from the narrowest.
    pub fn available() -> Vec<Self> {
        #[allow(unused_mut, reason = "some CPUs have no vector kernels")]
        let mut sets = vec![Self::Portable];
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("f16c") {
            sets.push(Self::Avx2);
            #[cfg(avx512)]
            if has_avx512() {
                sets.push(Self::Avx512);
            }
        }
        #[cfg(target_arch = "aarch64")]
        sets.push(Self::Neon);
        sets
    }

    /// The one of `available` that is named, or else the widest with at most so many lanes.
    pub fn pick(available: &[Self], name: Option<&str>, most_lanes: usize) -> Self {
        let named = available.iter().find(|isa| Some(isa.name()) == name);
        let widest = available.iter().rfind(|isa| isa.lanes() <= most_lanes);
        named.or(widest).copied().unwrap_or(Self::Portable)
    }

    /// For a loop that AVX-512 would slow down.
    pub fn narrowed(self) -> Self {
        match self {
            #[cfg(avx512)]
            Self::Avx512 => Self::Avx2,
            _ => self,
        }
    }

    pub fn name(self) -> &'static str {
        self.describe().0
    }

    /// The 16-byte lanes in a vector; 0 if there are no vectors.
    #[inline]
    pub fn lanes(self) -> usize {
        self.describe().1
    }

    #[inline]
    fn describe(self) -> (&'static str, usize) {
        match self {
            Self::Portable => ("portable", 0),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => ("avx2", 2),
            #[cfg(avx512)]
            Self::Avx512 => ("avx512", 4),
            #[cfg(target_arch = "aarch64")]
            Self::Neon => ("neon", 1),
            #[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
            Self::Paired => ("paired", if cfg!(target_arch = "x86_64") { 4 } else { 2 }),
        }
    }
}

#[cfg(target_arch = "x86_64")]
pub fn has_avx512() -> bool {
    is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512vl")
}
