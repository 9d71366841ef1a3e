/** Python's `with`, around a JavaScript body. */

import { messageOf } from '@strided/layout/internal';
import * as helpers from '../generated/python-helper.js';
import type { Bridge } from '../values/bridge.js';
import { withBlocks } from '../values/decode.js';
import { exceptionOf } from '../values/errors.js';
import { referenceOf } from '../values/reference.js';
import type { PyObject, PyValue } from '../values/types.js';
import { isThenable } from './then.js';

/** Enters `manager`, and leaves it when `use` has ended or its promise has settled. */
export function runWith<T>(bridge: Bridge, manager: PyObject, use: (value: PyValue) => T): T {
  // A reference of its own, so that the body may dispose of the caller's.
  const held: PyObject = bridge.callHelper(helpers.BLOCK, [manager]);
  const value: PyValue = bridge.callHelper(helpers.ENTER, [held]);
  withBlocks.open++;

  const leave = (cause: PyObject | string | null, frames?: PyObject): boolean => {
    withBlocks.open--;
    try {
      return bridge.callHelper(helpers.LEAVE, [held, cause, frames]);
    } finally {
      held[Symbol.dispose]();
    }
  };
  const succeed = <R>(result: R): R => {
    leave(null);
    return result;
  };
  const fail = (error: unknown): undefined => {
    const frames = withBlocks.frames.get(error as object);
    const isSwallowed = leave(exceptionOf(error) ?? messageOf(error), frames);
    // Another block may be about to get the same error.
    if (withBlocks.open === 0 && withBlocks.frames.delete(error as object)) {
      bridge.callHelper(helpers.FRAMES, [exceptionOf(error)])[Symbol.dispose]();
      frames?.[Symbol.dispose]();
    }
    if (!isSwallowed) throw error;
  };

  let result: T;
  try {
    result = use(value);
    if (isThenable(result) || referenceOf(result)?.isCoroutine)
      return Promise.resolve(result).then(succeed, fail) as T;
  } catch (error) {
    return fail(error) as T;
  }
  return succeed(result);
}
