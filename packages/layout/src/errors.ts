import type { ErrorCode } from './generated/error-code.js';
import { classOfOtherCopy, markClass } from './installed-copies.js';

/** The error of every failure in Strided. */
export class StridedError extends Error {
  /** The kind of failure. */
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }

  /** @internal The errors of every copy count, since copies share an addon and each other's objects. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    // biome-ignore-start lint/complexity/noThisInStatic: subclasses inherit this method.
    if (Object.prototype.isPrototypeOf.call(this.prototype, value as object)) return true;
    return this === StridedError && classOfOtherCopy(value) === 'StridedError';
    // biome-ignore-end lint/complexity/noThisInStatic: see above.
  }

  static {
    markClass(StridedError, 'StridedError');
    // On the prototype, so that the stack trace, which `super` captures, opens with this name.
    Object.defineProperty(StridedError.prototype, 'name', {
      value: 'StridedError',
      writable: true,
      configurable: true,
    });
  }
}
