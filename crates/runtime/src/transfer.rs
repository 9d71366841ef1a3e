//! Checks a copy between two regions, and sends it to the CPU or the GPU.

use std::ops::Range;

use strided_copy::{Affine, Scalar};
use strided_core::{Result, Space, bail, dense_strides, host};
use strided_cuda::{Ordering, Side};

use crate::job::Job;
use crate::memory::allocate_like;
use crate::region::{Axes, Region};

/// `dst = src * scale + bias`, with a change of type. Empty lists mean a plain cast.
#[derive(Clone)]
pub struct Conversion {
    pub dst: Scalar,
    pub src: Scalar,
    pub scale: Vec<f64>,
    pub bias: Vec<f64>,
    pub axis: usize,
}

impl Conversion {
    pub(crate) fn affine(&self) -> Option<Affine<'_>> {
        let Self { scale, bias, axis, .. } = self;
        (!scale.is_empty()).then_some(Affine { scale, bias, axis: *axis })
    }
}

/// How to copy.
#[derive(Clone)]
pub struct Settings {
    pub conversion: Option<Conversion>,
    /// The (offset, size) parts of each item to write, when that is not all of it.
    pub parts: Option<Vec<(usize, usize)>>,
    pub ordering: Ordering,
    pub blocking: Option<bool>,
}

impl Settings {
    pub const fn plain(ordering: Ordering) -> Self {
        Self { conversion: None, parts: None, ordering, blocking: None }
    }

    /// Whether whole items are copied as they are.
    pub(crate) fn is_plain(&self) -> bool {
        self.conversion.is_none() && self.parts.is_none()
    }

    /// The settings for the positions `range` of one of the destination's axes.
    pub(crate) fn sliced(&self, axis: usize, range: Range<usize>) -> Self {
        let conversion = self.conversion.as_ref().map(|whole| {
            let part = |list: &[f64]| match whole.axis == axis && list.len() > 1 {
                true => list[range.clone()].to_vec(),
                false => list.to_vec(),
            };
            Conversion { scale: part(&whole.scale), bias: part(&whole.bias), ..*whole }
        });
        let (parts, ordering) = (self.parts.clone(), self.ordering.clone());
        Self { conversion, parts, ordering, blocking: self.blocking }
    }
}

/// A copy that has passed its checks.
pub struct Transfer {
    dst: Region,
    src: Region,
    src_strides: Axes<isize>,
    settings: Settings,
}

impl Transfer {
    pub fn new(dst: Region, src: Region, settings: Settings) -> Result<Self> {
        Ok(Self { src_strides: check(&dst, &src, &settings)?, dst, src, settings })
    }
}

impl Job for Transfer {
    fn run(&mut self) -> Result<()> {
        transfer_checked(&self.dst, &self.src, &self.src_strides, &self.settings)
    }
}

/// Refuses a copy that cannot be made, and returns the source's strides over the destination's shape.
pub fn check(dst: &Region, src: &Region, settings: &Settings) -> Result<Axes<isize>> {
    check_apart_from_shapes(dst, src, settings)?;
    broadcast(src, &dst.shape)
}

#[inline]
pub(crate) fn check_apart_from_shapes(
    dst: &Region,
    src: &Region,
    settings: &Settings,
) -> Result<()> {
    if let Some(allocation) = &dst.allocation {
        allocation.check_writable()?;
    }
    check_items(dst, src, settings)?;
    strided_copy::check_destination(&dst.geometry())
}

/// Copies `src`, broadcast to the shape of `dst`.
pub fn transfer(dst: &Region, src: &Region, settings: &Settings) -> Result<()> {
    transfer_checked(dst, src, &check(dst, src, settings)?, settings)
}

/// `src_strides` is what [`check`] gave for these.
#[inline]
pub(crate) fn transfer_checked(
    dst: &Region,
    src: &Region,
    src_strides: &[isize],
    settings: &Settings,
) -> Result<()> {
    if dst.geometry().is_empty() {
        return Ok(());
    }
    match &settings.parts {
        None => run(dst, src, src_strides, (0, dst.itemsize), settings),
        // One part must not overwrite what a later part has yet to read.
        Some(_) if dst.may_overlap(src)? => {
            transfer(dst, &duplicate(src, src.space, &settings.ordering)?, settings)
        }
        Some(parts) => {
            parts.iter().try_for_each(|&part| run(dst, src, src_strides, part, settings))
        }
    }
}

/// A C-contiguous copy of `src`, in its own space or in plain host memory.
pub fn duplicate(src: &Region, space: Space, ordering: &Ordering) -> Result<Region> {
    let size = src.dense_size();
    let allocation = match space {
        Space::Host => host::allocate(size, false)?,
        _ => allocate_like(src.allocation(), size, ordering)?,
    };
    let address = allocation.address();
    let mut copy = Region { allocation: Some(allocation), space, address, ..src.clone() };
    dense_strides(&copy.shape, copy.itemsize, &mut copy.strides);
    transfer(&copy, src, &Settings::plain(ordering.clone()))?;
    Ok(copy)
}

fn check_items(dst: &Region, src: &Region, settings: &Settings) -> Result<()> {
    let fits = match (&settings.conversion, &settings.parts) {
        (None, None) => dst.itemsize == src.itemsize,
        (None, Some(parts)) => {
            let inside =
                |&(offset, size): &(usize, usize)| size > 0 && offset + size <= dst.itemsize;
            dst.itemsize == src.itemsize && parts.iter().all(inside)
        }
        (Some(conversion), None) => {
            let Conversion { scale, bias, axis, .. } = conversion;
            let counted =
                |list: &[f64]| list.len() == 1 || dst.shape.get(*axis) == Some(&list.len());
            (conversion.dst.itemsize(), conversion.src.itemsize()) == (dst.itemsize, src.itemsize)
                && (scale.is_empty() || (counted(scale) && counted(bias)))
        }
        (Some(_), Some(_)) => false,
    };
    if !fits {
        bail!(
            Dtype,
            "these settings do not copy {}-byte items to {}-byte items",
            src.itemsize,
            dst.itemsize
        );
    }
    Ok(())
}

/// The strides of `src` over `shape`. As in NumPy, it may have extra leading axes of extent 1.
fn broadcast(src: &Region, shape: &[usize]) -> Result<Axes<isize>> {
    let mut strides = Axes::from_elem(0, shape.len());
    let mut targets = shape.iter().zip(&mut strides).rev();
    for (&extent, &stride) in src.shape.iter().zip(&src.strides).rev() {
        match targets.next() {
            _ if extent == 1 => {}
            Some((&wanted, slot)) if wanted == extent => *slot = stride,
            _ => bail!(
                Layout,
                "cannot broadcast a source of shape {:?} to a destination of shape {shape:?}; \
                 reshape or slice one of them",
                src.shape
            ),
        }
    }
    Ok(strides)
}

fn run(
    dst: &Region,
    src: &Region,
    src_strides: &[isize],
    (offset, itemsize): (usize, usize),
    settings: &Settings,
) -> Result<()> {
    let (to, from) = (dst.address + offset, src.address + offset);
    let conversion = settings.conversion.as_ref();
    if dst.space.is_device_accessible() || src.space.is_device_accessible() {
        let to = Side { address: to, ..dst.side() };
        let from = Side { address: from, strides: src_strides, ..src.side() };
        let conversion = conversion.map(|conversion| strided_cuda::Conversion {
            dst: conversion.dst,
            src: conversion.src,
            affine: conversion.affine(),
        });
        let (ordering, blocking) = (settings.ordering.clone(), settings.blocking);
        // SAFETY: both regions lie within live memory, and the destination is writable and unique.
        return unsafe {
            strided_cuda::copy(&dst.shape, itemsize, to, from, conversion, ordering, blocking)
        };
    }
    let (shape, dst_strides) = (&dst.shape[..], &dst.strides[..]);
    let job = strided_copy::Job {
        shape,
        dst: to as *mut u8,
        dst_strides,
        src: from as *const u8,
        src_strides,
    };
    // SAFETY: as above, and the itemsizes match the conversion's types.
    unsafe {
        match conversion {
            None => strided_copy::copy(&job, itemsize),
            Some(cast) => strided_copy::convert(&job, cast.dst, cast.src, cast.affine().as_ref()),
        }
    }
}
