//! This thread's array of numbers, which `strided_boundary::python_slot` describes.

use std::cell::Cell;
use std::ptr::{null, null_mut};
use std::slice::from_raw_parts;

use napi::bindgen_prelude::{FromNapiValue, ToNapiValue, Unknown};
use napi::{Env, Error, Result, check_status, sys};
use pyo3::{PyResult, Python};
use strided_boundary::python_slot::{
    BIGINT, BOOL, ELSEWHERE, HANDLE, LENGTH, NONE, NUMBER, RESULT, RETURNED, SIZE, STRING, VALUES,
};
use strided_boundary::python_tag as tag;

use super::input::Input;
use super::loans::Loans;
use super::output::Output;
use super::{from_python, handles};

type Cells = [Cell<f64>; LENGTH as usize];

thread_local! {
    /// The numbers, and a reference that keeps their buffer for as long as the environment lives.
    static OWN: Cell<(*const Cells, sys::napi_ref)> = const { Cell::new((null(), null_mut())) };
}

/// The array's buffer. Every copy of the JavaScript on this thread gets the same one.
pub fn buffer(env: &Env) -> Result<Unknown<'_>> {
    let (env, mut buffer) = (env.raw(), null_mut());
    // SAFETY: each output is writable, and the reference is of this environment.
    unsafe {
        if OWN.get().0.is_null() {
            let (mut data, mut reference) = (null_mut(), null_mut());
            let size = size_of::<Cells>();
            check_status!(sys::napi_create_arraybuffer(env, size, &mut data, &mut buffer))?;
            check_status!(sys::napi_create_reference(env, buffer, 1, &mut reference))?;
            OWN.set((data.cast(), reference));
        }
        check_status!(sys::napi_get_reference_value(env, OWN.get().1, &mut buffer))?;
        Unknown::from_napi_value(env, buffer)
    }
}

/// Lets go of the buffer, as the environment ends.
pub fn clear(env: Env) {
    let (cells, reference) = OWN.replace((null(), null_mut()));
    if !cells.is_null() {
        // SAFETY: the reference is of this environment, and is not used again.
        unsafe { sys::napi_delete_reference(env.raw(), reference) };
    }
}

/// One native call's use of the array. It reads all that it needs before any Python runs.
pub struct Slots {
    own: &'static Cells,
    /// The part of the expression that is still to be read.
    unread: &'static [Cell<f64>],
    given: Given,
    loans: Loans,
}

/// The argument that comes with an expression in the slots: its values that are not numbers.
pub struct Given(sys::napi_env, sys::napi_value);

impl FromNapiValue for Given {
    #[inline(always)]
    unsafe fn from_napi_value(env: sys::napi_env, given: sys::napi_value) -> Result<Self> {
        Ok(Self(env, given))
    }
}

impl Given {
    fn get<T: FromNapiValue>(&self, index: f64) -> Result<T> {
        let mut value = null_mut();
        // SAFETY: the array is a live value of this environment, and the output is writable.
        unsafe {
            check_status!(sys::napi_get_element(self.0, self.1, index as u32, &mut value))?;
            T::from_napi_value(self.0, value)
        }
    }

    #[cold]
    fn numbers(&self, index: f64) -> Result<&'static [Cell<f64>]> {
        let numbers = self.get::<&[f64]>(index)?;
        // SAFETY: the argument holds them until the call ends, and no JavaScript runs as they are read.
        Ok(unsafe { from_raw_parts(numbers.as_ptr().cast(), numbers.len()) })
    }
}

impl FromNapiValue for Input {
    #[inline]
    unsafe fn from_napi_value(env: sys::napi_env, given: sys::napi_value) -> Result<Self> {
        let mut input = Self::None;
        Slots::new(Given(env, given))?.read(&mut input)?;
        Ok(input)
    }
}

#[cold]
fn cut_short() -> Error {
    Error::from_reason("an expression is cut short")
}

impl Slots {
    #[inline(always)]
    pub fn new(given: Given) -> Result<Self> {
        // SAFETY: the buffer lives as long as the environment, and is never detached.
        let own = unsafe { OWN.get().0.as_ref() };
        let own = own.ok_or_else(|| Error::from_reason("Python has not been started"))?;
        let unread = match &own[VALUES as usize..] {
            [kind, index, ..] if kind.get() == f64::from(ELSEWHERE) => {
                given.numbers(index.get())?
            }
            here => here,
        };
        Ok(Self { own, unread, given, loans: Loans::default() })
    }

    pub fn known_function(&self) -> i64 {
        self.own[HANDLE as usize].get() as i64
    }

    #[inline(always)]
    fn pair(&mut self) -> Result<(u32, f64)> {
        let [kind, number, rest @ ..] = self.unread else { return Err(cut_short()) };
        self.unread = rest;
        Ok((kind.get() as u32, number.get()))
    }

    /// Reads the next expression. The commonest values cost no call, and are written in place:
    /// moving a value just after its parts were stored stalls the CPU.
    #[inline(always)]
    pub fn read(&mut self, input: &mut Input) -> Result<()> {
        match self.pair()? {
            (tag::OBJECT, handle) => *input = Input::Object(handles::get(handle as i64)),
            (NUMBER, number) => *input = Input::number(number),
            (NONE, _) => *input = Input::None,
            (BOOL, number) => *input = Input::Bool(number != 0.0),
            (kind, number) => *input = self.read_other(kind, number)?,
        }
        Ok(())
    }

    fn read_other(&mut self, kind: u32, number: f64) -> Result<Input> {
        Ok(match kind {
            STRING => Input::String(self.given.get(number)?),
            BIGINT => Input::BigInt(self.given.get(number)?),
            tag::KEPT => Input::Kept(self.given.get(number)?),
            tag::HELPER => Input::Helper(number as usize),
            tag::FLOAT => Input::Float(number),
            tag::LOAN => {
                let mut parts = [const { Input::None }; 4];
                parts.iter_mut().try_for_each(|part| self.read(part))?;
                self.loans.claim(parts)?
            }
            _ => {
                let mut parts = Vec::new();
                parts.resize_with((number as usize).min(self.unread.len()), || Input::None);
                parts.iter_mut().try_for_each(|part| self.read(part))?;
                Input::Compound(kind, parts)
            }
        })
    }

    /// If the next expression is of this kind, moves on to its parts and gives their number.
    #[inline(always)]
    pub fn enter(&mut self, wanted: u32) -> Result<Option<usize>> {
        match self.unread.first() {
            Some(kind) if kind.get() == f64::from(wanted) => Ok(Some(self.pair()?.1 as usize)),
            _ => Ok(None),
        }
    }

    /// Runs `work`, and gives the call's return value. A number, object or function is left in the
    /// array instead, last of all, since `work` and whatever is dropped here may use the array too.
    #[inline(always)]
    pub fn answer(
        &mut self,
        work: impl FnOnce(Python<'_>, &mut Output) -> PyResult<()>,
    ) -> Result<sys::napi_value> {
        self.loans.clear();
        let mut output = Output::Missing;
        if let Err(failure) = from_python::or_failure(|py| work(py, &mut output)) {
            output = failure;
        }
        let (kind, number, value) = match output {
            Output::Number(number) => (NUMBER, number, null_mut()),
            Output::Object(object, size) => {
                self.own[SIZE as usize].set(size as f64);
                (tag::OBJECT, handles::insert(object, size) as f64, null_mut())
            }
            Output::Function(kind, function) => (kind, function.into_handle() as f64, null_mut()),
            // SAFETY: the environment is that of the call.
            other => (RETURNED, 0.0, unsafe { Output::to_napi_value(self.given.0, other) }?),
        };
        self.own[RESULT as usize].set(kind.into());
        self.own[HANDLE as usize].set(number);
        Ok(value)
    }
}
