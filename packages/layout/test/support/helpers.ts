import { StridedError } from '@strided/layout';
import { expect } from 'vitest';

/** Asserts that `call` throws a StridedError with `code`, whose message holds each of `values`. */
export function expectRefusal(call, code, ...values) {
  let error = null;
  try {
    call();
  } catch (thrown) {
    error = thrown;
  }
  expect(error).toBeInstanceOf(StridedError);
  expect(error.code, error.message).toBe(code);
  for (const value of values) expect(error.message).toContain(value);
}

/** What `call` returns, or null if it throws a StridedError. Any other error fails the test. */
export function unlessRefused(call) {
  try {
    return call();
  } catch (error) {
    if (error instanceof StridedError) return null;
    throw error;
  }
}

/** A DataView over a copy of `bytes`. */
export function viewOf(bytes) {
  return new DataView(Uint8Array.from(bytes).buffer);
}
