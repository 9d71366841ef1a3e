//! Where memory lives.

use crate::tensor::abi::DLDevice;
use crate::{Result, bail};

/// A memory space. The number is a CUDA device ordinal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Space {
    /// Plain, pageable host memory.
    #[default]
    Host,
    Device(i32),
    /// Page-locked host memory, which devices can reach.
    Pinned,
    Managed(i32),
}

impl Space {
    pub const fn is_host_accessible(self) -> bool {
        !matches!(self, Self::Device(_))
    }

    pub const fn is_device_accessible(self) -> bool {
        !matches!(self, Self::Host)
    }

    /// Whether work on it is a GPU's by choice.
    pub const fn is_on_gpu(self) -> bool {
        matches!(self, Self::Device(_) | Self::Managed(_))
    }

    /// DLPack numbers only device memory; its id is 0 for the other spaces.
    pub const fn to_dlpack(self) -> DLDevice {
        match self {
            Self::Host => DLDevice { device_type: DLDevice::CPU, device_id: 0 },
            Self::Device(device_id) => DLDevice { device_type: DLDevice::CUDA, device_id },
            Self::Pinned => DLDevice { device_type: DLDevice::CUDA_HOST, device_id: 0 },
            Self::Managed(_) => DLDevice { device_type: DLDevice::CUDA_MANAGED, device_id: 0 },
        }
    }

    pub fn from_dlpack(DLDevice { device_type, device_id }: DLDevice) -> Result<Self> {
        let is_ordinal = (0..=i16::MAX.into()).contains(&device_id);
        match device_type {
            DLDevice::CPU => Ok(Self::Host),
            DLDevice::CUDA_HOST => Ok(Self::Pinned),
            DLDevice::CUDA if is_ordinal => Ok(Self::Device(device_id)),
            DLDevice::CUDA_MANAGED if is_ordinal => Ok(Self::Managed(device_id)),
            _ => bail!(
                Device,
                "DLPack device ({device_type}, {device_id}) is not supported; move the tensor to \
                 the CPU (1), CUDA (2), pinned (3) or managed (13) memory"
            ),
        }
    }
}
