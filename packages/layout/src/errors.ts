/** What went wrong, for programs to branch on. The message is for people. */
export type ErrorCode =
  | 'ERR_ARGUMENT'
  | 'ERR_LAYOUT'
  | 'ERR_OVERFLOW'
  | 'ERR_BOUNDS'
  | 'ERR_DTYPE'
  | 'ERR_PROTOCOL'
  | 'ERR_READONLY'
  | 'ERR_CLOSED'
  | 'ERR_DEVICE'
  | 'ERR_OUT_OF_MEMORY'
  | 'ERR_CUDA'
  | 'ERR_PYTHON'
  | 'ERR_UNAVAILABLE';

/** The error of every failure in Strided. */
export class StridedError extends Error {
  /** The kind of failure. */
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }

  static {
    // On the prototype, so that the stack trace, which `super` captures, opens with this name.
    Object.defineProperty(StridedError.prototype, 'name', {
      value: 'StridedError',
      writable: true,
      configurable: true,
    });
  }
}
