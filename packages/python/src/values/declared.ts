/** The types of which `strided types` builds its declarations. None exists at run time. */

import type { KEYWORDS, Keywords, PyFloat } from './markers.js';
import type { PyValue } from './types.js';

declare global {
  /** `strided types` adds a member for each module. It is global so that it merges under any package manager. */
  interface StridedPythonModules {}
}

/** The modules that `strided types` has declared, by name. */
export type PythonModules = StridedPythonModules;

/** Any proxy, typed or not. Python's special names, such as `__name__`, are always allowed. */
export interface PyProxy extends Disposable {
  [special: `__${string}__`]: PyValue;
}

declare const CLASSES: unique symbol;

/** An instance of the classes that have these full names: its own, and its bases. */
export interface PyInstance<Classes extends string> extends PyProxy {
  /** Only the compiler sees this. */
  readonly [CLASSES]: Record<Classes, true>;
}

/** What `py.kwargs(values)` gives. `Names` are the keywords that it may have. */
export type PyKeywords<Values, Names extends PropertyKey = keyof Values> = Keywords<Values, Names>;

/** The keywords that an object is known to have. */
export type NamesOf<Values> = unknown extends Values ? never : keyof Values;

/** An argument of any type. It is not `py.kwargs()`, so that keywords are always checked as such. */
export type PyArgument =
  | string
  | number
  | bigint
  | boolean
  | null
  | undefined
  | Record<string, unknown>
  | (object & { readonly [KEYWORDS]?: never });

/** An argument that is annotated `float`. */
export type PyNumber = number | PyFloat;

/** An object that can be subscripted with an index string, as in `a['1:']`. */
export interface PySliceable {
  [index: `${string}:${string}` | `${string},${string}` | `...${string}`]: PyValue;
}

/** A proxy that can be iterated, such as a generator or a set. Its other members are untyped. */
export interface PyIterable<T> extends PyProxy, Iterable<T> {
  [attribute: string]: PyValue;
}

/** A proxy for `for await`, such as an async generator. Its other members are untyped. */
export interface PyAsyncIterable<T> extends PyProxy, AsyncIterable<T> {
  [attribute: string]: PyValue;
}

/** What an `async def` gives. Awaiting it runs it. */
export interface PyCoroutine<T> extends PyProxy, Pick<Promise<T>, 'then' | 'catch' | 'finally'> {}

type Untyped<Names extends string> = Record<Names, PyValue>;

/** A `list`, or a `tuple` of any length. It is no array: `[...list]` and `py.toJs(list)` make one. */
export interface PyList<T>
  extends PyProxy,
    PySliceable,
    Iterable<T>,
    Untyped<'append' | 'clear' | 'copy' | 'count' | 'extend' | 'index'>,
    Untyped<'insert' | 'pop' | 'remove' | 'reverse' | 'sort'> {
  readonly length: number;
  [index: number]: T;
}

/** A `tuple` of these items. TypeScript destructures only arrays by position, so it is one that has no methods. */
export type PyTuple<Items extends unknown[]> = Readonly<Items> &
  PyProxy &
  Untyped<'count' | 'index'> &
  Record<Exclude<keyof (readonly unknown[]) & string, 'length' | 'toString'>, never>;

/** What every `dict` has. These hide items of the same names. */
export interface PyMapping<K, V>
  extends PyProxy,
    Iterable<K>,
    Untyped<'clear' | 'copy' | 'fromkeys' | 'get' | 'pop' | 'popitem' | 'setdefault' | 'update'> {
  readonly length: number;
  /** Its keys, which iterating it also gives. */
  keys: () => PyIterable<K>;
  /** Its values. */
  values: () => PyIterable<V>;
  /** Each key with its value. */
  items: () => PyIterable<PyTuple<[K, V]>>;
}

/** A `dict`, whose items are read as properties. */
export type PyDict<K, V> = PyMapping<K, V> & { [key: string]: V };

/** What `callAsync` can call. */
export type Callee = PyProxy | ((...args: never[]) => unknown);

/** The arguments that a callee takes; any, unless it is typed. */
export type ArgumentsOf<F> = unknown extends F
  ? readonly unknown[]
  : [F] extends [(...args: infer A) => unknown]
    ? [A] extends [never[]]
      ? readonly unknown[]
      : Readonly<A>
    : readonly unknown[];

/** What `callAsync` gives for a callee. For one that was not inferred, the caller has named the type. */
export type ResultOf<F> = unknown extends F
  ? PyValue
  : Callee extends F
    ? never
    : F extends (...args: never) => infer R
      ? unknown extends R
        ? PyValue
        : Awaited<R>
      : PyValue;

/** `unknown`, in a form that leaves the other members of a union to infer from. */
export type Anything = NonNullable<unknown> | null | undefined;
