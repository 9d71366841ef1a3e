//! Bindings for NVRTC. A failure comes back as text, which the caller puts in its own words.

use napi::bindgen_prelude::{AsyncTask, Either, Uint8Array};
use napi_derive::napi;
use strided_core::Result;
use strided_cuda::program::{Compiler, Source};
use strided_runtime::catch_panic;

use crate::task::{ValueTask, value_on_the_pool};

/// Where NVRTC may be.
#[napi(object)]
pub struct CompilerPlace {
    /// A file, or a name for the system to look for.
    pub path: String,
    pub only_if_loaded: bool,
}

#[napi(object)]
pub struct CompilerFacts {
    pub path: String,
    pub version: (i32, i32),
    pub architectures: Vec<i32>,
}

#[napi(object)]
pub struct CompilerInput {
    pub file: String,
    pub source: String,
    pub headers: Vec<(String, String)>,
    pub options: Vec<String>,
    pub names: Vec<String>,
}

#[napi(object)]
pub struct CompilerOutput {
    pub ptx: String,
    pub cubin: Uint8Array,
    pub log: String,
    pub symbols: Vec<String>,
}

fn or_reason<T>(work: impl FnOnce() -> Result<T>) -> Either<T, String> {
    catch_panic(work).map_or_else(|error| Either::B(error.message), Either::A)
}

impl CompilerPlace {
    fn open(&self) -> Result<&'static Compiler> {
        Compiler::open(&self.path, self.only_if_loaded)
    }
}

#[napi]
pub fn cuda_compiler_open(place: CompilerPlace) -> Either<CompilerFacts, String> {
    or_reason(|| {
        let Compiler { path, version, architectures, .. } = place.open()?;
        Ok(CompilerFacts {
            path: path.clone(),
            version: *version,
            architectures: architectures.clone(),
        })
    })
}

#[napi]
pub fn cuda_compile(place: CompilerPlace, input: CompilerInput) -> Either<CompilerOutput, String> {
    let CompilerInput { file, source: text, headers, options, names } = input;
    or_reason(|| {
        let output = place.open()?.compile(&Source { file, text, headers, options, names })?;
        let cubin = output.cubin.into();
        Ok(CompilerOutput { ptx: output.ptx, cubin, log: output.log, symbols: output.symbols })
    })
}

#[napi(ts_return_type = "Promise<CompilerFacts | string>")]
pub fn cuda_compiler_open_async(
    place: CompilerPlace,
) -> AsyncTask<ValueTask<Either<CompilerFacts, String>>> {
    value_on_the_pool(|| cuda_compiler_open(place))
}

#[napi(ts_return_type = "Promise<CompilerOutput | string>")]
pub fn cuda_compile_async(
    place: CompilerPlace,
    input: CompilerInput,
) -> AsyncTask<ValueTask<Either<CompilerOutput, String>>> {
    value_on_the_pool(|| cuda_compile(place, input))
}
