//! Reads a copy's options, which arrive as a `Float64Array` because objects cost microseconds.
//!
//! The numbers are: `blocking` (-1 if left out); the list of parts, if 1 comes first; then, if 1
//! comes first, the two types' code, bits and byte swap, the axis, and the lists of scales and
//! biases. A list is its length and then its entries.

use strided_copy::Scalar;
use strided_core::{Result, bail};
use strided_cuda::Ordering;

use crate::js::{Value, array_bytes, count};
use crate::state::State;
use crate::transfer::{Conversion, Settings};

struct Numbers<'a>(std::slice::Iter<'a, [u8; 8]>);

impl Numbers<'_> {
    fn next(&mut self) -> Result<f64> {
        match self.0.next() {
            Some(bytes) => Ok(f64::from_ne_bytes(*bytes)),
            None => bail!(Argument, "a copy's settings end too soon"),
        }
    }

    fn list<T>(&mut self, entry: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..count(self.next()?)?).map(|_| entry(self)).collect()
    }

    fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        (self.next()? == 1.0).then(|| read(self)).transpose()
    }

    fn part(&mut self) -> Result<(usize, usize)> {
        Ok((count(self.next()?)?, count(self.next()?)?))
    }

    fn scalar(&mut self) -> Result<Scalar> {
        Scalar::from_dlpack(self.next()? as u8, self.next()? as u8, self.next()? == 1.0)
    }

    fn conversion(&mut self) -> Result<Conversion> {
        let (dst, src, axis) = (self.scalar()?, self.scalar()?, count(self.next()?)?);
        Ok(Conversion {
            dst,
            src,
            axis,
            scale: self.list(Self::next)?,
            bias: self.list(Self::next)?,
        })
    }
}

pub fn read_settings(state: &State, array: Value, ordering: Ordering) -> Result<Settings> {
    let (address, size) = array_bytes(state.env, array)?;
    if size == 0 {
        bail!(Argument, "a copy's settings are empty");
    }
    // SAFETY: the array holds `size` bytes, and no JavaScript runs while they are read.
    let mut numbers = Numbers(unsafe { std::slice::from_raw_parts(address as _, size / 8) }.iter());
    let blocking = Some(numbers.next()?).filter(|&flag| flag >= 0.0).map(|flag| flag == 1.0);
    let parts = numbers.optional(|numbers| numbers.list(Numbers::part))?;
    Ok(Settings { conversion: numbers.optional(Numbers::conversion)?, parts, ordering, blocking })
}
