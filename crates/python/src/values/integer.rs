//! Integers of any size, in time that is linear in their length.

use napi::bindgen_prelude::BigInt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyInt};
use pyo3::{IntoPyObjectExt, intern};
use strided_core::{Code, MAX_SAFE_INTEGER};

use super::Output;
use crate::interpreter::package::refusal;

/// The most bits in an integer that comes out. V8 keeps them on its heap.
const MOST_BITS: usize = 1 << 27;

pub fn to_python<'py>(py: Python<'py>, value: &BigInt) -> PyResult<Bound<'py, PyAny>> {
    let magnitude = match value.words[..] {
        [word] => word.into_bound_py_any(py)?,
        _ => {
            let bytes: Vec<u8> = value.words.iter().flat_map(|word| word.to_le_bytes()).collect();
            let arguments = (PyBytes::new(py, &bytes), intern!(py, "little"));
            py.get_type::<PyInt>().call_method1(intern!(py, "from_bytes"), arguments)?
        }
    };
    if value.sign_bit { magnitude.neg() } else { Ok(magnitude) }
}

pub fn to_output(value: &Bound<'_, PyAny>) -> PyResult<Output> {
    if let Ok(small) = value.extract::<i64>() {
        return Ok(match small.unsigned_abs() <= MAX_SAFE_INTEGER as u64 {
            true => Output::Number(small as f64),
            false => Output::BigInt(small.into()),
        });
    }
    let py = value.py();
    // A plain `int`, since a subclass may have replaced the methods used below.
    let value = py.get_type::<PyInt>().call_method1(intern!(py, "__pos__"), (value,))?;
    let bits: usize = value.call_method0(intern!(py, "bit_length"))?.extract()?;
    if bits > MOST_BITS {
        let message = format!(
            "an integer of {bits} bits is past the limit of {MOST_BITS}; view its to_bytes()"
        );
        return Err(refusal(py, Code::OutOfMemory, message));
    }
    let arguments = (bits.div_ceil(64) * 8, intern!(py, "little"));
    let bytes = value.abs()?.call_method1(intern!(py, "to_bytes"), arguments)?;
    let (words, _) = bytes.cast::<PyBytes>()?.as_bytes().as_chunks();
    let words = words.iter().copied().map(u64::from_le_bytes).collect();
    Ok(Output::BigInt(BigInt { sign_bit: value.lt(0)?, words }))
}
