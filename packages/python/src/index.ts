/**
 * CPython inside the Node.js process, sharing arrays with it without copies.
 *
 * @example
 * const py = startPython();
 * const np = py.import('numpy');
 * const view = StridedMemoryView.from(np.arange(12).reshape(3, 4));
 * np.from_dlpack(view.permuted([1, 0]));
 *
 * @module
 */

export type { Executor, ExecutorOptions } from './calls/executor.js';
export { inspectPython, type PythonReport } from './install/inspect.js';
export type { PythonOptions } from './install/locate.js';
export type { PythonProblem } from './install/problems.js';
export type { CallOptions, Python } from './python.js';
export { startPython } from './start.js';
export type {
  PyArgument,
  PyAsyncIterable,
  PyCoroutine,
  PyDict,
  PyInstance,
  PyIterable,
  PyKeywords,
  PyList,
  PyMapping,
  PyNumber,
  PyProxy,
  PySliceable,
  PyTuple,
  PythonModules,
} from './values/declared.js';
export { PythonError } from './values/errors.js';
export type { AbortOptions, PyObject, PyValue } from './values/types.js';
