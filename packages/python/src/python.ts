import { describe, StridedError } from '@strided/layout/internal';
import { addon, helper } from './addon.js';
import { callHelper, decode, evaluate, evaluateDeep } from './decode.js';
import { encodeCall } from './encode.js';
import { Keywords, PyFloat, plainArgument } from './markers.js';
import { referenceOf } from './reference.js';
import { resolveWith } from './then.js';
import type { PyObject, PyValue } from './types.js';
import { runWith } from './with.js';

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
    this.version = evaluate(helper('version'));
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
  callAsync(callee: PyObject, args: readonly unknown[] = []): Promise<PyValue> {
    return new Promise((resolve, reject) => {
      const reference = referenceOf(callee);
      if (reference === undefined) throw wrongKind('the callee', 'a Python object', callee);
      if (!Array.isArray(args)) throw wrongKind('the arguments', 'an array', args);
      addon
        .evaluateAsync(encodeCall(reference.expression, args))
        .then((result) => resolveWith(resolve, decode(result)))
        .catch(reject);
    });
  }

  /**
   * Python's `with`: calls `use` on what the manager's `__enter__` gives, then its `__exit__`; for
   * a promise, once that settles. If the manager swallows an error, the result is `undefined`.
   */
  with<T>(manager: PyObject, use: (value: PyValue) => T): T {
    if (typeof use !== 'function') throw wrongKind("with()'s body", 'a function', use);
    return runWith(manager, use);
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
    return reference === undefined ? value : evaluateDeep(reference.expression);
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
