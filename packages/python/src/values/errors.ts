import { StridedError } from '@strided/layout';
import { NO_HANDLE, referenceOf } from './reference.js';
import type { PyObject } from './types.js';

/** A Python exception. Its code is `ERR_PYTHON`. */
export class PythonError extends StridedError {
  /** The exception's class, such as `ValueError` or `numpy.linalg.LinAlgError`. */
  readonly pythonType: string;
  /** The exception as Python would print it, with its frames and causes. */
  readonly traceback: string;
  readonly #exception: PyObject | undefined;

  constructor(pythonType: string, message: string, traceback: string, exception?: PyObject) {
    super('ERR_PYTHON', message);
    this.pythonType = pythonType;
    this.traceback = traceback;
    this.#exception = exception;
  }

  /**
   * The exception object, for attributes such as `errno`. Its `__traceback__` is gone, since that
   * would hold every variable of its frames. An error that a program has made itself has none.
   */
  get exception(): PyObject {
    return this.#exception as PyObject;
  }
}

/** The exception behind a thrown value, if it has one that has not been released. */
export function exceptionOf(thrown: unknown): PyObject | undefined {
  const exception = thrown instanceof PythonError ? thrown.exception : undefined;
  return referenceOf(exception)?.handle === NO_HANDLE ? undefined : exception;
}
