import { fileURLToPath } from 'node:url';
import {
  checkedOptions,
  checkedSignal,
  describe,
  optionNames,
  StridedError,
} from '@strided/layout/internal';
import { type Encoded, helper, helperCall } from './addon/addon.js';
import { type Executor, type ExecutorOptions, numberOf, ThreadPool } from './calls/executor.js';
import { Iteration } from './calls/iteration.js';
import { outcomeOf, queued, runAwaitable } from './calls/promises.js';
import { runWith } from './calls/with.js';
import * as helpers from './generated/python-helper.js';
import { bridge } from './proxy/proxy.js';
import type {
  Anything,
  ArgumentsOf,
  Callee,
  NamesOf,
  PyCoroutine,
  PyKeywords,
  PyProxy,
  PythonModules,
  ResultOf,
} from './values/declared.js';
import { PythonError } from './values/errors.js';
import { isPlainObject, Keywords, PyFloat, plainArgument } from './values/markers.js';
import { referenceOf } from './values/reference.js';
import type { AbortOptions, PyObject, PyValue } from './values/types.js';

const CALL_OPTIONS = /* @__PURE__ */ optionNames<CallOptions>({ signal: true, executor: true });
const ABORT_OPTIONS = /* @__PURE__ */ optionNames<AbortOptions>({ signal: true });

/** The options of `callAsync` and `importAsync`. */
export interface CallOptions extends AbortOptions {
  /** The threads to run on. The default is one thread, which the whole process shares. */
  executor?: Executor;
}

function wrongKind(what: string, wanted: string, value: unknown): StridedError {
  return new StridedError('ERR_ARGUMENT', `${what} must be ${wanted}, got ${describe(value)}`);
}

function textArgument(value: unknown, what: string): string {
  if (typeof value !== 'string') throw wrongKind(what, 'a string', value);
  return value;
}

/** The helper that imports a module, and its argument. */
function importing(module: unknown): [helper: number, what: string] {
  if (typeof module === 'string' && !/[/\\]/.test(module)) return [helpers.IMPORT_MODULE, module];
  if (typeof module === 'object' && (module as URL | null)?.protocol === 'file:') {
    return [helpers.IMPORT_FILE, fileURLToPath((module as URL).href)];
  }
  const wanted = "a name, or a file's URL such as new URL('./model.py', import.meta.url)";
  throw wrongKind('a module', wanted, module);
}

/** Not an async function, whose promise would ask the result for its `then`. */
function rejecting(start: () => Promise<PyValue>): Promise<PyValue> {
  try {
    return start();
  } catch (error) {
    return Promise.reject(error);
  }
}

function queue(expression: () => Encoded, options: CallOptions | undefined): Promise<PyValue> {
  const { signal, executor } = checkedOptions(options, CALL_OPTIONS);
  return outcomeOf(bridge, queued(expression, numberOf(executor)), checkedSignal(signal));
}

/** The interpreter, as `startPython` returns it. All threads of the process share its state. */
export interface Python extends Interpreter {}

/** What implements {@link Python}. Programs cannot construct it. */
export class Interpreter {
  /** The executable whose environment the interpreter uses. */
  readonly executable: string;
  /** Such as `3.12.1`. */
  readonly version: string;

  /** @internal */
  constructor(executable: string) {
    this.executable = executable;
    this.version = bridge.evaluate(helper(helpers.VERSION));
  }

  /**
   * Imports a module by its name, such as `PIL.Image`, or a file by its URL, such as
   * `new URL('./model.py', import.meta.url)`. A module that `strided types` has declared is typed.
   * For any other, `T` is what you know of it, unchecked.
   *
   * @throws `ERR_PYTHON` if the import fails. For a missing package, the message has the command
   * that installs it.
   * @example
   * ```ts
   * console.log(startPython().import('numpy').arange(4).sum()); // 6
   * ```
   */
  import<Name extends keyof PythonModules>(name: Name): PythonModules[Name];
  import<T = PyObject>(module: string | URL): NoInfer<T>;
  import(module: string | URL): unknown {
    const [number, what] = importing(module);
    try {
      return bridge.callHelper(number, [what]);
    } catch (error) {
      // For most programs this is the first error, and Strided's own frames would bury its remedy.
      if (error instanceof PythonError)
        Error.captureStackTrace(error, Interpreter.prototype.import);
      throw error;
    }
  }

  /**
   * Evaluates an expression. It sees `variables`, and what {@link exec} has defined.
   *
   * @throws `ERR_PYTHON` if Python raises an exception; `ERR_ARGUMENT` for a variable that cannot
   * go to Python.
   * @example
   * ```ts
   * console.log(startPython().eval('text[::-1]', { text: 'abc' })); // cba
   * ```
   */
  eval<T = PyValue>(source: string, variables: Record<string, unknown> = {}): NoInfer<T> {
    const args = [textArgument(source, 'the source'), plainArgument(variables, 'the variables')];
    return bridge.callHelper(helpers.EVALUATE, args);
  }

  /**
   * Runs statements in `__main__`, where `variables` and all that they define then stay.
   *
   * @throws `ERR_PYTHON` if Python raises an exception.
   * @example
   * ```ts
   * const py = startPython();
   * py.exec('def double(x): return 2 * x');
   * console.log(py.eval('double')(21)); // 42
   * ```
   */
  exec(source: string, variables: Record<string, unknown> = {}): void {
    const args = [textArgument(source, 'the source'), plainArgument(variables, 'the variables')];
    bridge.callHelper(helpers.EXECUTE, args);
  }

  /**
   * Calls a Python function on another thread, after the calls queued before it. That thread does
   * not inherit thread-local state, such as `torch.no_grad()`. The call holds its arguments. If it
   * gives a coroutine, that is awaited too.
   *
   * @throws Rejects with `ERR_PYTHON` if Python raises an exception, and with the signal's reason
   * on an abort.
   * @example
   * ```ts
   * const py = startPython();
   * console.log(await py.callAsync(py.import('math').sqrt, [9], { signal: AbortSignal.timeout(5000) })); // 3
   * ```
   */
  callAsync<T = never, F extends Callee = Callee>(
    callee: F,
    args?: NoInfer<ArgumentsOf<F>>,
    options?: CallOptions,
  ): Promise<NoInfer<T> | ResultOf<F>>;
  callAsync(
    callee: Callee,
    args: readonly unknown[] = [],
    options?: CallOptions,
  ): Promise<PyValue> {
    return rejecting(() => {
      const reference = referenceOf(callee);
      if (reference === undefined) throw wrongKind('the callee', 'a Python object', callee);
      if (!Array.isArray(args)) throw wrongKind('the arguments', 'an array', args);
      return queue(() => bridge.encodeCall(reference.expression, args), options);
    });
  }

  /**
   * {@link import}, on another thread, which keeps the event loop free while a large package loads.
   *
   * @throws Rejects as {@link import} throws, and with the signal's reason on an abort.
   * @example
   * ```ts
   * console.log((await startPython().importAsync('math')).floor(2.5)); // 2
   * ```
   */
  importAsync<Name extends keyof PythonModules>(
    name: Name,
    options?: CallOptions,
  ): Promise<PythonModules[Name]>;
  importAsync<T = PyObject>(module: string | URL, options?: CallOptions): Promise<NoInfer<T>>;
  importAsync(module: string | URL, options?: CallOptions): Promise<unknown> {
    return rejecting(() => queue(() => helperCall(...importing(module)), options));
  }

  /**
   * Makes threads for {@link callAsync}, so that a slow call does not hold up the others.
   *
   * @throws `ERR_ARGUMENT` unless `threads` is from 1 to 1,024.
   * @example
   * ```ts
   * const py = startPython();
   * const executor = py.executor({ threads: 4 });
   * console.log(await py.callAsync(py.import('math').sqrt, [9], { executor })); // 3
   * ```
   */
  executor(options?: ExecutorOptions): Executor {
    return new ThreadPool(options);
  }

  /**
   * Awaits a coroutine, or any awaitable, on a lasting asyncio loop that has its own thread.
   *
   * @throws Rejects with `ERR_PYTHON` if Python raises an exception, and with the signal's reason
   * on an abort.
   * @example
   * ```ts
   * const py = startPython();
   * console.log(await py.run(py.import('asyncio').sleep(0.01, 'awake'))); // awake
   * ```
   */
  run<T = PyValue>(
    awaitable: PyCoroutine<T> | Anything,
    options?: AbortOptions,
  ): Promise<NoInfer<T>> {
    return rejecting(() => {
      const reference = referenceOf(awaitable);
      if (reference === undefined) {
        throw wrongKind('the awaitable', 'a Python object, such as a coroutine', awaitable);
      }
      return runAwaitable(
        bridge,
        reference,
        checkedSignal(checkedOptions(options, ABORT_OPTIONS).signal),
      );
    });
  }

  /**
   * Reads a blocking or an async iterable off the event loop, one item for each that is asked for.
   * Leaving the loop early closes a generator.
   *
   * @throws The loop throws `ERR_PYTHON` if Python raises an exception, and the signal's reason on
   * an abort.
   * @example
   * ```ts
   * const py = startPython();
   * const squares = [];
   * for await (const square of py.iterate(py.eval('(n * n for n in range(3))'))) squares.push(square);
   * console.log(squares); // [ 0, 1, 4 ]
   * ```
   */
  iterate<T = PyValue>(
    iterable: (PyProxy & (Iterable<T> | AsyncIterable<T>)) | Anything,
    options?: AbortOptions,
  ): AsyncIterableIterator<NoInfer<T>> {
    return new Iteration(
      bridge,
      iterable,
      checkedSignal(checkedOptions(options, ABORT_OPTIONS).signal),
    );
  }

  /**
   * Python's `bool()`. To JavaScript every proxy is true, even an empty list or `torch.tensor(0)`.
   *
   * @throws `ERR_PYTHON` if Python cannot tell, as for an array of several elements.
   * @example
   * ```ts
   * const py = startPython();
   * console.log(py.bool(py.eval('[]'))); // false
   * ```
   */
  bool(value: unknown): boolean {
    return bridge.callHelper(helpers.BOOL, [value]);
  }

  /**
   * Python's `with`: calls `use` on what the manager's `__enter__` gives, then its `__exit__`; for
   * a promise, once that settles. If the manager swallows an error, the result is `undefined`.
   *
   * @throws What `use` throws; `ERR_PYTHON` if the manager raises an exception.
   * @example
   * ```ts
   * const py = startPython();
   * console.log(py.with(py.import('io').StringIO('text'), (file) => file.read())); // text
   * ```
   */
  with<T>(manager: PyProxy, use: (value: PyValue) => T): T {
    if (typeof use !== 'function') throw wrongKind("with()'s body", 'a function', use);
    return runWith(bridge, manager as PyObject, use);
  }

  /**
   * Python's `object[key]`, for any key: a mask, a list, a `slice()`, or a {@link tuple} of those.
   *
   * @throws `ERR_PYTHON` if there is no such item.
   * @example
   * ```ts
   * const py = startPython();
   * console.log(py.getItem(py.eval('{(1, 2): "pair"}'), py.tuple(1, 2))); // pair
   * ```
   */
  getItem<T = PyValue>(object: unknown, key: unknown): NoInfer<T> {
    return bridge.callHelper(helpers.GETITEM, [object, key]);
  }

  /**
   * Python's `object[key] = value`, for any key that {@link getItem} takes.
   *
   * @throws `ERR_PYTHON` if the object refuses it.
   * @example
   * ```ts
   * const py = startPython();
   * const array = py.import('numpy').zeros(3);
   * py.setItem(array, [0, 2], 1);
   * console.log(py.toJs(array)); // [ 1, 0, 1 ]
   * ```
   */
  setItem(object: unknown, key: unknown, value: unknown): void {
    bridge.callHelper(helpers.SETITEM, [object, key, value]);
  }

  /**
   * Copies a value into JavaScript: lists, tuples and arrays as arrays, mappings and dataclasses as
   * objects (or `Map`s, unless all keys are strings), sets as `Set`s, bytes as `Uint8Array`s, dates
   * as `Date`s and complex numbers as `{ re, im }`. What has no such form stays a proxy.
   *
   * @throws `ERR_OUT_OF_MEMORY` if the copy would fill half of the free heap; `ERR_PYTHON` if it
   * nests over 100 deep.
   * @example
   * ```ts
   * const py = startPython();
   * console.log(py.toJs(py.eval('{"sizes": (1, 2)}'))); // { sizes: [ 1, 2 ] }
   * ```
   */
  toJs<T = PyValue>(value: unknown): NoInfer<T> {
    const reference = referenceOf(value);
    return reference === undefined ? (value as T) : bridge.evaluateDeep(reference.expression);
  }

  /**
   * Keyword arguments, to pass last in a call: a plain object, whose `undefined` values are left
   * out, or a Python mapping.
   *
   * @throws `ERR_ARGUMENT` for any other value.
   * @example
   * ```ts
   * const py = startPython();
   * console.log(py.eval('int')('ff', py.kwargs({ base: 16 }))); // 255
   * ```
   */
  kwargs(keywords: PyProxy): PyKeywords<PyValue, never>;
  kwargs<const Values extends object>(keywords: Values): PyKeywords<Values, NamesOf<Values>>;
  kwargs(keywords: object): Keywords {
    if (isPlainObject(keywords)) {
      return new Keywords(Object.entries(keywords).filter(([, value]) => value !== undefined));
    }
    const reference = referenceOf(keywords);
    if (reference && bridge.callHelper(helpers.CAN_BE_KEYWORDS, [keywords]))
      return new Keywords(reference);
    throw wrongKind('keyword arguments', 'a plain object or a Python mapping', keywords);
  }

  /**
   * Makes a Python `tuple`, for where an array, which becomes a `list`, will not do.
   *
   * @throws `ERR_ARGUMENT` for an item that cannot go to Python.
   * @example
   * ```ts
   * console.log(`${startPython().tuple(1, 'a')}`); // (1, 'a')
   * ```
   */
  tuple(...items: unknown[]): PyObject {
    return bridge.callHelper(helpers.PACK, items);
  }

  /**
   * Marks a number to go to Python as a `float`. A whole number otherwise becomes an `int`.
   *
   * @throws `ERR_ARGUMENT` for a value that is no number.
   * @example
   * ```ts
   * const py = startPython();
   * console.log(py.eval('repr')(py.float(2))); // 2.0
   * ```
   */
  float(value: number): PyFloat {
    return new PyFloat(value);
  }

  /**
   * Lets go of Python objects now, instead of leaving that to the garbage collector. Other values
   * are ignored, as any result may be a primitive. It never throws.
   *
   * @example
   * ```ts
   * const py = startPython();
   * const set = py.eval('set()');
   * const weak = py.import('weakref').ref(set);
   * py.release(set, 42);
   * console.log(weak()); // null
   * ```
   */
  release(...values: unknown[]): void {
    for (const value of values) referenceOf(value)?.release();
  }
}
