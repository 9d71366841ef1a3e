//! Decides whether an export copies. A write through it must reach the original or be refused, and
//! read-only memory must never be written.

use strided_core::bridge::{Consumer, ExportRequest};
use strided_core::{Code, Error, Result, Space};

use super::tensor::Tensor;

pub struct Decision {
    pub copies: bool,
    pub readonly: bool,
}

/// Why the consumer cannot be given the original memory.
struct Obstacle {
    code: Code,
    text: String,
    /// Whether it is the consumer that asks for other memory, and so expects a copy.
    is_expected: bool,
}

fn obstacle_of(tensor: &Tensor, space: Space, request: &ExportRequest) -> Option<Obstacle> {
    let (region, geometry) = (&tensor.region, tensor.region.geometry());
    let avoids_reversal = match request.consumer {
        Consumer::Addon => false,
        Consumer::PyTorch => true,
        Consumer::Python | Consumer::Jax => request.copy != 0,
    };
    let is_expected = space == Space::Host && !region.space.is_host_accessible();
    let (code, text) = if is_expected {
        (Code::Device, format!("the CPU cannot reach {:?} memory", region.space))
    } else if tensor.is_stand_in {
        let text = "this ArrayBuffer can shrink or be freed under its consumer, unlike memory from \
                    StridedMemoryView.empty()";
        (Code::Protocol, text.into())
    } else if !geometry.has_element_strides() {
        let (strides, itemsize) = (geometry.strides, geometry.itemsize);
        (Code::Layout, format!("byte strides {strides:?} are not multiples of {itemsize}"))
    } else if avoids_reversal && is_reversed(tensor) {
        (Code::Layout, format!("byte strides {:?} run backwards", geometry.strides))
    } else {
        return None;
    };
    Some(Obstacle { code, text, is_expected })
}

fn is_reversed(tensor: &Tensor) -> bool {
    tensor.region.geometry().used_strides().any(|stride| stride < 0)
}

fn refusal(code: Code, why: &str, remedy: &str) -> Result<Decision> {
    Err(Error::new(code, format!("cannot export without a copy: {why}; {remedy}")))
}

/// `space` is where the consumer wants the data.
pub fn decide(tensor: &Tensor, space: Space, request: &ExportRequest) -> Result<Decision> {
    let readonly = tensor.readonly || tensor.region.allocation().is_readonly();
    let is_torch = request.consumer == Consumer::PyTorch;
    let heeds_flag = request.versioned && !is_torch;
    if request.copy == 1 {
        return Ok(Decision { copies: true, readonly: false });
    }
    if is_torch && is_reversed(tensor) {
        let remedy = "pass copy=True, or call contiguous() on the view first";
        return refusal(Code::Layout, "PyTorch takes no negative strides", remedy);
    }
    match (obstacle_of(tensor, space, request), request.copy) {
        (Some(Obstacle { code, text, .. }), 0) => {
            refusal(code, &text, "allow a copy by leaving `copy` out")
        }
        (Some(obstacle), _) => {
            let loses_no_write =
                heeds_flag || readonly || obstacle.is_expected || request.consumer == Consumer::Jax;
            if loses_no_write {
                return Ok(Decision { copies: true, readonly: heeds_flag });
            }
            let remedy = "this consumer cannot be told that a copy is read-only, so set `copy` to \
                          true, or copy() the view first";
            refusal(obstacle.code, &obstacle.text, remedy)
        }
        (None, 0) if readonly && !request.versioned => {
            let why = "the data is read-only, which DLPack can say only from `maxVersion` 1.0";
            refusal(Code::Readonly, why, "allow a copy by leaving `copy` out")
        }
        (None, copy) => {
            let copies = readonly && !heeds_flag && copy != 0;
            Ok(Decision { copies, readonly: readonly && !copies })
        }
    }
}
