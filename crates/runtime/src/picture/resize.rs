//! Resizes pictures into parts of one batch.

use strided_copy::Affine;
use strided_copy::picture::{self, Cast};
use strided_copy::tuning::Cpu;
use strided_core::{Result, Space, bail};

use super::regions::{check, check_source, keep_apart, picture_of, wait_for};
use crate::transfer::{Settings, check_apart_from_shapes};
use crate::{Job, Region};

/// See [`picture::Table`].
pub struct Table {
    /// A copy, since the kernels trust what has been checked.
    starts: Vec<u32>,
    weights: Region,
}

impl Table {
    /// `starts` has a uint32 for each position, and `weights` two rows of int16s for each.
    pub fn new(starts: &Region, weights: Region) -> Result<Self> {
        let is_dense = |region: &Region, itemsize| {
            region.space == Space::Host
                && region.itemsize == itemsize
                && (region.is_contiguous() || region.geometry().is_empty())
        };
        let count = starts.geometry().volume();
        if !is_dense(starts, 4)
            || !is_dense(&weights, 2)
            || !matches!(weights.shape[..], [rows, 2, _] if rows == count)
        {
            bail!(Layout, "weights of shape {:?} do not fit {count} starts", weights.shape);
        }
        // SAFETY: the region is dense host memory.
        let start = |at| unsafe { (starts.address as *const u32).add(at).read_unaligned() };
        Ok(Self { starts: (0..count).map(start).collect(), weights })
    }

    fn borrowed(&self) -> picture::Table<'_> {
        let Self { starts, weights } = self;
        picture::Table { starts, weights: weights.address, taps: weights.shape[2] }
    }
}

/// A box of the batch, and how it is made.
pub struct Piece {
    /// The number of the picture that it is made from.
    pub picture: usize,
    /// Its place in the batch, its first row and its first column.
    pub start: [usize; 3],
    pub shape: [usize; 2],
    /// Whether both sides are transposed, before the rest applies.
    pub is_transposed: bool,
    pub is_down_first: bool,
    pub tables: Option<[Table; 2]>,
}

pub struct Resize {
    /// Pictures, rows, columns and channels.
    dst: Region,
    pictures: Vec<Region>,
    pieces: Vec<Piece>,
    settings: Settings,
}

impl Resize {
    pub fn new(dst: Region, pictures: Vec<Region>, settings: Settings) -> Result<Self> {
        check(&dst, 4)?;
        for picture in &pictures {
            check_source(picture, 3)?;
            check_apart_from_shapes(&dst, picture, &settings)?;
        }
        if settings.parts.is_some() {
            bail!(Dtype, "a picture has no records");
        }
        Ok(Self { dst, pictures, pieces: vec![], settings })
    }

    pub fn add(&mut self, piece: Piece) -> Result<()> {
        let (start, shape) = (piece.start, [1, piece.shape[0], piece.shape[1]]);
        let is_inside =
            |axis: usize| shape[axis] > 0 && start[axis] + shape[axis] <= self.dst.shape[axis];
        if piece.picture >= self.pictures.len()
            || !(0..3).all(is_inside)
            || !self.resolve(&piece).is_sound()
        {
            bail!(Layout, "a piece of shape {shape:?} at {start:?} does not fit its pictures");
        }
        self.pieces.push(piece);
        Ok(())
    }

    fn resolve<'a>(&self, piece: &'a Piece) -> picture::Piece<'a> {
        let Piece { start: [slot, top, left], shape: [height, width], .. } = *piece;
        let whole = picture_of(&self.dst.sliced(0, slot..slot + 1));
        let dst = whole.sliced(0, top..top + height).sliced(1, left..left + width);
        let src = picture_of(&self.pictures[piece.picture]);
        let tables = piece.tables.as_ref().map(|tables| tables.each_ref().map(Table::borrowed));
        let [dst, src] =
            [dst, src].map(|side| if piece.is_transposed { side.transposed() } else { side });
        picture::Piece { dst, src, tables, is_down_first: piece.is_down_first }
    }
}

impl Job for Resize {
    fn run(&mut self) -> Result<()> {
        wait_for(&self.dst)?;
        self.pictures.iter_mut().try_for_each(|picture| keep_apart(picture, &self.dst))?;
        let pieces: Vec<_> = self.pieces.iter().map(|piece| self.resolve(piece)).collect();
        let cast = self.settings.conversion.as_ref().map(|conversion| Cast {
            dst: conversion.dst,
            src: conversion.src,
            affine: conversion.affine().map(|affine| Affine { axis: 2, ..affine }),
        });
        // SAFETY: the pieces are sound, within checked regions that the CPU reaches, and apart.
        unsafe { picture::resize(&pieces, cast.as_ref(), &Cpu::current()) }
    }
}
