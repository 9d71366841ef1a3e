import { StridedError } from '@strided/layout';
import { expect } from 'vitest';

function expectStrided(error, code, message) {
  expect(error).toBeInstanceOf(StridedError);
  expect(`${error.code}: ${error.message}`).toMatch(new RegExp(`^${code}: `));
  if (message !== undefined) expect(error.message).toMatch(message);
}

/** Expects `action` to throw a `StridedError` with this code, whose message has `message` in it. */
export function expectError(action, code, message?) {
  let error: unknown;
  try {
    action();
  } catch (caught) {
    error = caught;
  }
  expectStrided(error, code, message);
}

/** The same for a promise. */
export async function expectRejection(promise, code, message?) {
  expect(promise).toBeInstanceOf(Promise);
  expectStrided(
    await promise.then(
      () => undefined,
      (error) => error,
    ),
    code,
    message,
  );
}
