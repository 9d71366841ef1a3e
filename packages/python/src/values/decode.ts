/** Python's results as JavaScript values and errors. */

import { newArray } from '@strided/buffer/internal/memory';
import { type ErrorCode, StridedError } from '@strided/layout';
import { addon, type Encoded, helper } from '../addon/addon.js';
import { writtenNow } from '../addon/slots.js';
import * as helpers from '../generated/python-helper.js';
import {
  BYTES,
  COROUTINE,
  DATE,
  DICT,
  ERROR,
  KEPT,
  LIST,
  OBJECT,
  SET,
  TEXT,
} from '../generated/python-tag.js';
import { missingModuleRemedy } from '../install/choice.js';
import { libstdcxxProblem } from '../install/problems.js';
import { PythonError } from './errors.js';
import type { PyObject, PyValue } from './types.js';

/**
 * The frames of the exceptions that are thrown while any `py.with` is open, for its `__exit__`. No
 * others are kept, because frames hold all their variables.
 */
export const withBlocks = { open: 0, frames: new WeakMap<object, PyObject>() };

/** What a callback threw, as Python holds it. */
export type Thrown = { value: unknown } | WeakRef<PythonError>;

/** Makes the proxy that takes over a handle, on an object that is known to hold `size` bytes. */
export type ProxyOf = (handle: number, size: number, isCoroutine?: boolean) => PyObject;

/** The value of a result. A failure is thrown. */
export function decode(result: Encoded, proxyOf: ProxyOf): PyValue {
  if (!Array.isArray(result)) return result;
  switch (result[0]) {
    case OBJECT:
      return proxyOf(result[1] as number, result[2] as number);
    case COROUTINE:
      return proxyOf(result[1] as number, 0, true);
    case DATE:
      return new Date(result[1] as number);
    case LIST:
      return contentsOf(result, proxyOf);
    case SET:
      return new Set(contentsOf(result, proxyOf));
    case DICT:
      return mappingOf(contentsOf(result, proxyOf));
    case BYTES:
      return new Uint8Array(result[1] as ArrayBuffer);
    case TEXT:
      return Buffer.from(result[1] as ArrayBuffer).toString(result[2] ? 'utf16le' : 'latin1');
    case KEPT:
      return result[1];
    default:
      throw errorOf(result, proxyOf);
  }
}

/** Whether a result is a failure. */
export function isFailure(result: Encoded): result is [typeof ERROR, ...Encoded[]] {
  return Array.isArray(result) && result[0] === ERROR;
}

function contentsOf(container: Encoded[], proxyOf: ProxyOf): PyValue[] {
  const contents = newArray<PyValue>(container.length - 1);
  for (let at = 1; at < container.length; at++) contents[at - 1] = decode(container[at], proxyOf);
  return contents;
}

function* entriesOf(flat: PyValue[]): Generator<[PyValue, PyValue]> {
  for (let at = 0; at < flat.length; at += 2) yield [flat[at], flat[at + 1]];
}

function mappingOf(flat: PyValue[]): object {
  const hasTextKeys = flat.every((item, at) => at % 2 === 1 || typeof item === 'string');
  return hasTextKeys ? Object.fromEntries(entriesOf(flat)) : new Map(entriesOf(flat));
}

/** What to throw for a failure. It is what a callback threw, if Python let that pass. */
export function errorOf(failure: Encoded[], proxyOf: ProxyOf): unknown {
  const parts = contentsOf(failure, proxyOf);
  const [code, type, text, traceback, exception, frames, thrown, missing] = parts;
  if (type === null) return new StridedError(code as ErrorCode, text);
  const original: unknown = thrown?.deref?.() ?? thrown?.value;
  if (original !== undefined || (thrown && 'value' in thrown)) {
    exception[Symbol.dispose]();
    frames[Symbol.dispose]();
    return original;
  }
  const summary = text === '' ? type : `${type}: ${text}`;
  const shown = traceback.includes('Traceback') ? `\n\n${traceback.trimEnd()}` : '';
  const remedy = typeof missing === 'string' ? missingModuleRemedy(missing) : remedyFor(traceback);
  const message = `${summary}${remedy}${shown}`;
  const error = new PythonError(type, message, traceback, exception);
  if (withBlocks.open === 0) frames?.[Symbol.dispose]();
  else withBlocks.frames.set(error, frames);
  return error;
}

function remedyFor(traceback: string): string {
  // A regular expression would be compiled here, and with the stack full that is a SyntaxError.
  if (!['`GLIBCXX_', '`CXXABI_'].some((name) => traceback.includes(`version ${name}`))) return '';
  const prefix = addon.evaluate(writtenNow(helper(helpers.BASE_PREFIX)));
  const found = typeof prefix === 'string' ? libstdcxxProblem(prefix) : undefined;
  return found === undefined ? '' : `\n\n${found.problem}; ${found.fix}`;
}
