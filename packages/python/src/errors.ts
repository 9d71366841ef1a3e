import { StridedError } from '@strided/layout';

/** A Python exception. Its code is `ERR_PYTHON`. */
export class PythonError extends StridedError {
  /** The exception's class, such as `ValueError` or `numpy.linalg.LinAlgError`. */
  readonly pythonType: string;
  /** The exception as Python would print it, with its frames and causes. */
  readonly traceback: string;

  constructor(pythonType: string, message: string, traceback: string) {
    super('ERR_PYTHON', message);
    this.pythonType = pythonType;
    this.traceback = traceback;
  }
}
