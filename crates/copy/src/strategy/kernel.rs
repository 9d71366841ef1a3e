//! Chooses the kernel for a whole plan, or for one tile of it.

use super::panels::{self, Source};
use super::stores::Stores;
use crate::cpu::Cpu;
use crate::kernels::shuffle::Groups;
use crate::kernels::stream::{STREAMED_RUN, suits_words};
use crate::kernels::transpose::Panels;
use crate::kernels::{channels, fetched, fill, planes};
use crate::lanes::{CACHE_LINE, LANE};
use crate::plan::{Kind, Plan};

/// One loop over a plan, on one thread. Those from `Transpose` on need vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    Nothing,
    Memcpy,
    /// Item by item, at any strides.
    Gather,
    Fill,
    Interleave,
    Deinterleave {
        axis: usize,
    },
    Transpose(Panels),
    Split {
        axis: usize,
    },
    Join {
        streams: bool,
    },
    Shuffle {
        groups: Groups,
        streams: bool,
    },
    /// Long items, with memory fetched ahead.
    Fetched {
        streams: bool,
    },
    StreamedWords,
    StreamedLines,
}

impl Kernel {
    /// If no kernel has these stores for the plan, it gets ordinary ones.
    #[inline]
    pub fn choose(plan: &Plan, stores: Stores, cpu: &Cpu) -> Self {
        let special = match stores {
            Stores::Cached => None,
            Stores::Fetched => {
                (plan.itemsize >= 4 * CACHE_LINE).then_some(Self::Fetched { streams: false })
            }
            Stores::Streamed => Self::streaming(plan, cpu),
        };
        special.unwrap_or_else(|| match plan.kind() {
            Kind::Empty => Self::Nothing,
            Kind::Memcpy => Self::Memcpy,
            kind => {
                Self::with_vectors(plan, kind, cpu).unwrap_or_else(|| Self::portable(plan, kind))
            }
        })
    }

    /// For a plan that empties a buffer. Its source needs no fetching, but the next tile's does.
    pub fn for_buffer(plan: &Plan, stores: Stores, cpu: &Cpu) -> Self {
        match Self::choose(plan, stores, cpu) {
            Self::Fetched { streams: true } => Self::StreamedLines,
            kernel => kernel,
        }
    }

    /// Whether its caller must fence afterwards.
    #[inline]
    pub fn streams(&self) -> bool {
        match *self {
            Self::Fetched { streams } | Self::Join { streams } | Self::Shuffle { streams, .. } => {
                streams
            }
            _ => matches!(self, Self::StreamedWords | Self::StreamedLines),
        }
    }

    #[inline]
    fn portable(plan: &Plan, kind: Kind) -> Self {
        let is_small = matches!(plan.itemsize, 1 | 2 | 4);
        match kind {
            Kind::Interleave if is_small && channels::interleaves(plan) => Self::Interleave,
            Kind::Deinterleave { axis } if is_small && channels::deinterleaves(plan, axis) => {
                Self::Deinterleave { axis }
            }
            Kind::Gather if fill::suits(plan) => Self::Fill,
            _ => Self::Gather,
        }
    }

    #[inline]
    fn with_vectors(plan: &Plan, kind: Kind, cpu: &Cpu) -> Option<Self> {
        let (size, lanes) = (plan.itemsize, cpu.isa.lanes());
        let items: usize = plan.axes.iter().map(|axis| axis.extent).product();
        if lanes == 0 || plan.axes[0].dst as usize != size || items < cpu.setup_items {
            return None;
        }
        let transpose = |axis| {
            panels::choose(plan, Source { across: axis, size, cast: None }, Stores::Cached, 1, cpu)
                .map(Self::Transpose)
        };
        // Working out masks costs about eight times what setting up the others does.
        let shuffle = || {
            let groups =
                (size < LANE && items >= 8 * cpu.setup_items).then(|| Groups::of(plan, kind));
            Some(Self::Shuffle { groups: groups??, streams: false })
        };
        match kind {
            Kind::Transpose { axis } => transpose(axis).or_else(shuffle),
            Kind::Interleave if planes::joins(plan, lanes, false) => {
                Some(Self::Join { streams: false })
            }
            Kind::Interleave => shuffle().or_else(|| transpose(1)),
            Kind::Deinterleave { axis } if planes::splits(plan, axis, lanes) => {
                Some(Self::Split { axis })
            }
            Kind::Deinterleave { axis } => shuffle().or_else(|| transpose(axis)),
            _ => shuffle(),
        }
    }

    fn streaming(plan: &Plan, cpu: &Cpu) -> Option<Self> {
        let size = plan.itemsize;
        let run = plan
            .axes
            .iter()
            .fold(size, |run, axis| if axis.dst as usize == run { run * axis.extent } else { run });
        // Items that touch would share lines, which only words can stream.
        let longest_by_words = if run > size { 4 * STREAMED_RUN } else { STREAMED_RUN };
        if size >= fetched::LONG_RUN {
            Some(Self::Fetched { streams: true })
        } else if size < longest_by_words && suits_words(plan, run) {
            Some(Self::StreamedWords)
        } else if size >= 4 * CACHE_LINE {
            Some(Self::StreamedLines)
        } else if plan.kind() == Kind::Interleave && planes::joins(plan, cpu.isa.lanes(), true) {
            Some(Self::Join { streams: true })
        } else if size < LANE && run > size {
            let groups = Groups::of(plan, plan.kind()).filter(|groups| groups.can_stream(plan))?;
            Some(Self::Shuffle { groups, streams: true })
        } else {
            None
        }
    }
}
