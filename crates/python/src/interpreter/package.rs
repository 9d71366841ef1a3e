//! The Python package in `python/`, which the addon carries as source.

use std::collections::BTreeMap;

use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyDict;
pub use strided_boundary::python_helper::Helper;
use strided_boundary::python_helper::PLACES;
use strided_core::Code;

macro_rules! sources {
    ($($name:literal)*) => {
        [$(($name, include_str!(concat!("../../python/_strided/", $name, ".py")))),*]
    };
}

/// Each module's name and text.
const SOURCES: &[(&str, &str)] = &sources![
    "__init__" "blocks" "callbacks" "classes" "code" "coroutines" "dates" "display" "dlpack" "errors"
    "interrupts" "items" "iteration" "lifecycle" "loop" "members" "memory" "modules" "promises" "pytorch"
    "quirks" "reader" "scalars" "signals" "streams" "type_info" "values" "views"
];

struct Package {
    /// In the order of [`Helper`].
    helpers: Vec<Py<PyAny>>,
    missing: Py<PyAny>,
}

static PACKAGE: PyOnceLock<Package> = PyOnceLock::new();

fn loaded(py: Python<'_>) -> &Package {
    PACKAGE.get(py).expect("the package is loaded as Python starts")
}

/// Imports the package, with `native` as its module `_native`.
pub fn load(native: &Bound<'_, PyModule>) -> PyResult<()> {
    let py = native.py();
    let missing = py.get_type::<PyAny>().call0()?.unbind();
    native.add("MISSING", &missing)?;
    native.add("ARGUMENT_CODE", Code::Argument.name())?;
    native.add("PROTOCOL_CODE", Code::Protocol.name())?;
    native.add("PYTHON_CODE", Code::Python.name())?;

    let (builtins, importer) = (py.import("builtins")?, PyDict::new(py));
    let source = (include_str!("../../python/importer.py"), "_strided/importer.py", "exec");
    builtins.call_method1("exec", (builtins.call_method1("compile", source)?, &importer))?;
    let sources = BTreeMap::from_iter(SOURCES.iter().copied());
    let name = importer.as_any().get_item("install")?.call1((sources, native))?;

    let import = py.import("importlib")?.getattr("import_module")?;
    let find = |&(module, attribute): &(&str, &str)| {
        import.call1((module, &name))?.getattr(attribute).map(Bound::unbind)
    };
    let helpers = PLACES.iter().map(find).collect::<PyResult<_>>()?;
    PACKAGE.get_or_init(py, || Package { helpers, missing });
    Ok(())
}

/// The helper of this number, if there is one.
pub fn numbered(py: Python<'_>, number: usize) -> Option<&Bound<'_, PyAny>> {
    Some(loaded(py).helpers.get(number)?.bind(py))
}

pub fn get(py: Python<'_>, helper: Helper) -> &Bound<'_, PyAny> {
    loaded(py).helpers[helper as usize].bind(py)
}

pub fn call<'py>(
    py: Python<'py>,
    helper: Helper,
    arguments: impl PyCallArgs<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    get(py, helper).call1(arguments)
}

/// The object by which the package says `undefined`.
pub fn missing(py: Python<'_>) -> &Bound<'_, PyAny> {
    loaded(py).missing.bind(py)
}

pub fn is_missing(object: &Bound<'_, PyAny>) -> bool {
    object.is(missing(object.py()))
}

/// The exception that becomes a plain `StridedError`.
#[cold]
pub fn refusal(py: Python<'_>, code: Code, message: String) -> PyErr {
    call(py, Helper::REFUSAL, (message, code.name())).map_or_else(|error| error, PyErr::from_value)
}
