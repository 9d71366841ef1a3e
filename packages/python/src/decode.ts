/** Python's results as JavaScript values and errors. */

import { type ErrorCode, StridedError } from '@strided/layout';
import { addon, type Encoded, helper } from './addon.js';
import { encodeCall } from './encode.js';
import { PythonError } from './errors.js';
import { BYTES, DICT, ERROR, LIST, OBJECT, SET } from './generated/python-tag.js';
import { libstdcxxProblem } from './problems.js';
import type { PyObject, PyValue } from './types.js';

/**
 * The exceptions behind the errors thrown inside each open `py.with`, innermost last, for its
 * `__exit__`. No others are kept, because an exception holds every variable of its frames.
 */
export const openScopes: WeakMap<object, PyObject>[] = [];

let proxyOf: (handle: number) => PyObject;

/** Says how objects come out. A proxy's traps decode results in turn, so this cannot import it. */
export function decodeObjectsWith(make: typeof proxyOf): void {
  proxyOf = make;
}

/** The value of a result. A failure is thrown. */
export function decode(result: Encoded): PyValue {
  if (!Array.isArray(result)) return result;
  switch (result[0]) {
    case OBJECT:
      return proxyOf(result[1] as number);
    case LIST:
      return contentsOf(result);
    case SET:
      return new Set(contentsOf(result));
    case DICT:
      return mappingOf(contentsOf(result));
    case BYTES:
      return result[1];
    default:
      throw errorOf(result);
  }
}

/** Whether a result is a failure. */
export function isFailure(result: Encoded): result is [typeof ERROR, ...Encoded[]] {
  return Array.isArray(result) && result[0] === ERROR;
}

/** Calls a function of the helper module. With `deep`, containers come back as their contents. */
export function callHelper(name: string, args: readonly unknown[], deep = false): PyValue {
  return decode(addon.evaluate(encodeCall(helper(name), args), deep));
}

function contentsOf(container: Encoded[]): PyValue[] {
  return container.slice(1).map(decode);
}

function mappingOf(flat: PyValue[]): object {
  const entries: [unknown, unknown][] = [];
  for (let i = 0; i < flat.length; i += 2) entries.push([flat[i], flat[i + 1]]);
  const hasTextKeys = entries.every(([key]) => typeof key === 'string');
  return hasTextKeys ? Object.fromEntries(entries) : new Map(entries);
}

/** The error for a failure. */
export function errorOf(failure: Encoded[]): StridedError {
  const [, code, type, text, traceback] = failure as string[];
  if (type === null) return new StridedError(code as ErrorCode, text);
  const exception: PyObject = decode(failure[5]);
  const summary = text === '' ? type : `${type}: ${text}`;
  const frames = traceback.includes('Traceback') ? `\n\n${traceback.trimEnd()}` : '';
  const error = new PythonError(type, `${summary}${remedyFor(traceback)}${frames}`, traceback);
  const scope = openScopes.at(-1);
  if (scope === undefined) exception[Symbol.dispose]();
  else scope.set(error, exception);
  return error;
}

function remedyFor(traceback: string): string {
  if (!/version .(?:GLIBCXX|CXXABI)_[\d.]+. not found/.test(traceback)) return '';
  const prefix = addon.evaluate(helper('base_prefix'), false);
  const found = typeof prefix === 'string' ? libstdcxxProblem(prefix) : undefined;
  return found === undefined ? '' : `\n\n${found.problem}; ${found.fix}`;
}
