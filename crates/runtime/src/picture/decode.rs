//! Turns the planes of a YUV frame into RGB.

use strided_copy::picture::{Matrix, decode};
use strided_copy::tuning::Cpu;
use strided_core::{Result, Space, bail};
use strided_cuda::Ordering;

use super::regions::{check, check_source, keep_apart, picture_of, wait_for};
use crate::transfer::{Settings, check_apart_from_shapes, duplicate};
use crate::{Job, Region};

pub struct Decode {
    dst: Region,
    /// Y, U and V, each with one channel.
    planes: [Region; 3],
    matrix: Matrix,
}

impl Decode {
    /// `terms` are the fields of a [`Matrix`], in order.
    pub fn new(dst: Region, planes: [Region; 3], terms: [i16; 7]) -> Result<Self> {
        check(&dst, 3)?;
        for (plane, sharing) in planes.iter().zip([1, 2, 2]) {
            check_source(plane, 3)?;
            check_apart_from_shapes(&dst, plane, &Settings::plain(Ordering::Own))?;
            let [height, width] = [0, 1].map(|axis| dst.shape[axis].div_ceil(sharing));
            if dst.shape[2] != 3 || plane.shape[..] != [height, width, 1] {
                bail!(Layout, "a plane of shape {:?} does not fit {:?}", plane.shape, dst.shape);
            }
        }
        let [black, luma, offset, red_from_v, green_from_u, green_from_v, blue_from_u] = terms;
        let matrix =
            Matrix { black, luma, offset, red_from_v, green_from_u, green_from_v, blue_from_u };
        Ok(Self { dst, planes, matrix })
    }
}

impl Job for Decode {
    fn run(&mut self) -> Result<()> {
        wait_for(&self.dst)?;
        self.planes.iter_mut().try_for_each(|plane| keep_apart(plane, &self.dst))?;
        let [_, u, v] = &self.planes;
        let is_paired = u.strides[1] == 2 && u.strides == v.strides && v.address == u.address + 1;
        for plane in &mut self.planes[..if is_paired { 1 } else { 3 }] {
            if plane.strides[1] != 1 && plane.shape[1] > 1 {
                *plane = duplicate(plane, Space::Host, &Ordering::Own)?;
            }
        }
        let (dst, planes) = (picture_of(&self.dst), self.planes.each_ref().map(picture_of));
        // SAFETY: the regions have been checked, are apart, and now lie as the kernel needs.
        unsafe { decode(&dst, &planes, is_paired, &self.matrix, &Cpu::current()) }
    }
}
