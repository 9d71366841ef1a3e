import { describe, StridedError } from '@strided/layout/internal';
import { addon, helper } from './addon.js';
import { callHelper, decode, openScopes } from './decode.js';
import { encodeCall } from './encode.js';
import { Keywords, PyFloat, plainArgument } from './markers.js';
import { referenceOf } from './reference.js';
import type { PyObject, PyValue } from './types.js';

function wrongKind(what: string, wanted: string, value: unknown): StridedError {
  return new StridedError('ERR_ARGUMENT', `${what} must be ${wanted}, got ${describe(value)}`);
}

function textArgument(value: unknown, what: string): string {
  if (typeof value !== 'string') throw wrongKind(what, 'a string', value);
  return value;
}

/** The interpreter, as `startPython` returns it. All threads of the process share its state. */
export class Interpreter {
  /** The executable whose environment the interpreter uses. */
  readonly executable: string;
  /** Such as `3.12.1`. */
  readonly version: string;

  /** @internal */
  constructor(executable: string) {
    this.executable = executable;
    this.version = decode(addon.evaluate(helper('version'), false));
  }

  /** Imports a module, such as `numpy` or `PIL.Image`. */
  import(name: string): PyObject {
    return callHelper('import_module', [textArgument(name, "a module's name")]);
  }

  /**
   * Evaluates an expression. It sees `variables`, and what {@link exec} has defined.
   *
   * @example
   * py.eval('a[::2]', { a });
   */
  eval(source: string, variables: Record<string, unknown> = {}): PyValue {
    const args = [textArgument(source, 'the source'), plainArgument(variables, 'the variables')];
    return callHelper('evaluate', args);
  }

  /** Runs statements in `__main__`, where `variables` and all that they define then stay. */
  exec(source: string, variables: Record<string, unknown> = {}): void {
    const args = [textArgument(source, 'the source'), plainArgument(variables, 'the variables')];
    callHelper('execute', args);
  }

  /**
   * Calls a Python function on one dedicated thread, after the calls queued before it. That thread
   * does not inherit thread-local state, such as `torch.no_grad()`. The call holds its arguments.
   */
  async callAsync(callee: PyObject, args: readonly unknown[] = []): Promise<PyValue> {
    const reference = referenceOf(callee);
    if (reference === undefined) throw wrongKind('the callee', 'a Python object', callee);
    if (!Array.isArray(args)) throw wrongKind('the arguments', 'an array', args);
    return decode(await addon.evaluateAsync(encodeCall(reference.expression, args)));
  }

  /**
   * Python's `with`: calls `use` on what the manager's `__enter__` gives, then its `__exit__`; for
   * a promise, once that settles. If the manager swallows an error, the result is `undefined`.
   */
  with<T>(manager: PyObject, use: (value: PyValue) => T): T {
    if (typeof use !== 'function') throw wrongKind("with()'s body", 'a function', use);
    // A reference of its own, so that the body may dispose of the caller's.
    const held: PyObject = callHelper('Context', [manager]);
    const value: PyValue = callHelper('enter', [held]);
    const exceptions = new WeakMap<object, PyObject>();
    openScopes.push(exceptions);

    const leave = (cause: PyObject | string | null): boolean => {
      openScopes.splice(openScopes.indexOf(exceptions), 1);
      try {
        return callHelper('leave', [held, cause]);
      } finally {
        this.release(held);
      }
    };
    const succeed = <R>(result: R): R => {
      leave(null);
      return result;
    };
    const fail = (error: unknown): undefined => {
      const exception = exceptions.get(error as object);
      const text = error instanceof Error ? error.message : describe(error);
      if (leave(exception ?? text)) return this.release(exception) as undefined;
      const outer = openScopes.at(-1);
      if (exception !== undefined && outer !== undefined) outer.set(error as object, exception);
      else this.release(exception);
      throw error;
    };

    let result: T;
    try {
      result = use(value);
    } catch (error) {
      return fail(error) as T;
    }
    return result instanceof Promise ? (result.then(succeed, fail) as T) : succeed(result);
  }

  /** `object[key]`. A key may be a `slice()`, or a {@link tuple} of keys. */
  getItem(object: unknown, key: unknown): PyValue {
    return callHelper('getitem', [object, key]);
  }

  /** `object[key] = value`. */
  setItem(object: unknown, key: unknown, value: unknown): void {
    callHelper('setitem', [object, key, value]);
  }

  /**
   * Copies a value into JavaScript: lists, tuples and arrays as arrays, dicts as objects (or `Map`s,
   * unless all keys are strings), sets as `Set`s, bytes as `Uint8Array`s and complex numbers as
   * `{ re, im }`. What has no such form stays a proxy.
   */
  toJs(value: unknown): PyValue {
    const reference = referenceOf(value);
    return reference === undefined ? value : decode(addon.evaluate(reference.expression, true));
  }

  /** Keyword arguments, to pass last in a call. Those that are `undefined` are left out. */
  kwargs(keywords: Record<string, unknown>): Keywords {
    return new Keywords(keywords);
  }

  /** A `tuple`, where an array would become a `list`. */
  tuple(...items: unknown[]): PyObject {
    return callHelper('pack', items);
  }

  /** A `float`, where a whole number would become an `int`. */
  float(value: number): PyFloat {
    return new PyFloat(value);
  }

  /** Disposes of proxies. Other values are ignored, as any result may be a primitive. */
  release(...values: unknown[]): void {
    for (const value of values) referenceOf(value)?.release();
  }
}
