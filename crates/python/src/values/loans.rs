//! The tensors that one expression lends to Python.

use std::collections::HashMap;
use std::sync::Arc;

use napi::{Error, Result};

use super::Input;
use crate::exchange::loan::Loan;
use crate::exchange::view::LentTensor;

/// By number. A part that is used twice names its loans twice, but each is claimed once.
#[derive(Default)]
pub struct Loans {
    earlier: Option<HashMap<i64, Arc<LentTensor>>>,
    /// It is kept apart, which spares a call with one tensor the heap.
    last: Option<(i64, Arc<LentTensor>)>,
}

impl Loans {
    #[inline(always)]
    pub fn clear(&mut self) {
        if self.last.is_some() {
            *self = Self::default();
        }
    }

    /// What the parts of a `LOAN` stand for.
    #[inline]
    pub fn claim(&mut self, parts: [Input; 4]) -> Result<Input> {
        use Input::{Bool, Int};
        let [Int(number), dtype, Bool(is_contiguous), Bool(is_bytes)] = parts else {
            return Err(Error::from_reason("a loan has the wrong parts"));
        };
        if let Some(last) = self.last.take() {
            self.earlier.get_or_insert_default().extend([last]);
        }
        let lent = match self.earlier.as_ref().and_then(|earlier| earlier.get(&number)) {
            Some(claimed) => claimed.clone(),
            None => {
                let loan = Loan::claim(number as u64).map_err(Error::from_reason)?;
                Arc::new(LentTensor { loan, is_contiguous, is_bytes })
            }
        };
        self.last = Some((number, lent.clone()));
        Ok(Input::Lent(lent, Box::new(dtype)))
    }
}
