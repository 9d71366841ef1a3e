/** The arguments that all adapters take, and the errors that they share. */

import { type DType, type ErrorCode, StridedError } from '@strided/layout';
import { type NameOfSource, StridedMemoryView, type TensorLike } from '@strided/memoryview';

/** The options of every adapter. */
export interface AdapterOptions {
  /** `true` always copies, `false` throws rather than copy, and left out copies only if it must. */
  copy?: boolean;
}

/** The three states of {@link AdapterOptions.copy}. */
export type Copy = boolean | undefined;

/** The dtype name of what is handed to an adapter; `string` if only the running program can tell. */
export type NameOf<S> = 0 extends 1 & S
  ? string
  : S extends StridedMemoryView<infer D>
    ? D
    : NameOfSource<S>;

/** The name of a built-in's class. Unlike `instanceof`, it holds for another realm's, as under Jest. */
export function tagOf(value: unknown): string | undefined {
  return (value as { [Symbol.toStringTag]?: string } | undefined)?.[Symbol.toStringTag];
}

/** A few words on a value of the wrong kind. */
export function describe(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.slice(0, 60));
  if (Object(value) !== value) return String(value);
  if (tagOf(value) === 'Promise') return 'a promise, which needs an await';
  return `an instance of ${(value as object).constructor?.name ?? 'Object'}`;
}

/** A shape or strides, for a message. */
export function listed(numbers: readonly number[]): string {
  return `[${numbers.join(', ')}]`;
}

/** The error for an argument that is not what `caller` takes. */
export function wrongKind(caller: string, wanted: string, value: unknown): StridedError {
  return new StridedError('ERR_ARGUMENT', `${caller} takes ${wanted}, got ${describe(value)}`);
}

/** `options`, or an empty object when left out. Any key that is not in `names` is refused. */
export function optionsOf<O extends object>(
  options: O | undefined,
  names: Record<keyof NoInfer<O>, true>,
): Partial<O> {
  if (options === undefined) return {};
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    throw wrongKind('an adapter', 'an object of options', options);
  }
  const unknown = Object.keys(options).find((key) => !Object.hasOwn(names, key));
  if (unknown === undefined) return options;
  const known = Object.keys(names).join(', ') || 'none';
  throw new StridedError('ERR_ARGUMENT', `unknown option '${unknown}'; this call takes ${known}`);
}

/** Reads an option that is `true`, `false` or left out. */
export function flagOf<O extends object>(options: O, name: keyof O & string): Copy {
  const value: unknown = options[name];
  if (value === undefined || typeof value === 'boolean') return value;
  throw wrongKind(`the option ${name}`, 'true or false', value);
}

/** Reads the options of a call that has only `copy`. */
export function copyOf(options: AdapterOptions | undefined): Copy {
  return flagOf(optionsOf(options, { copy: true }), 'copy');
}

/** Marks a point at which a copy must be made, and throws if the caller forbade one. */
export function mustCopy(copy: Copy, code: ErrorCode, reason: string): void {
  if (copy === false) throw new StridedError(code, `${reason}; leave out { copy: false } to copy`);
}

/** The error for a dtype that `framework` lacks. */
export function lacks(framework: string, dtype: DType, supported: Iterable<string>): StridedError {
  const remedies: Partial<Record<DType['kind'], string>> = {
    record: 'take one field with field(name)',
    text: 'read its strings with toArray()',
    date: "take its counts with copy({ dtype: 'int64' })",
    duration: "take its counts with copy({ dtype: 'int64' })",
    opaque: 'reinterpret it with view({ dtype })',
    complex: 'reinterpret it as pairs of floats with view({ dtype })',
  };
  const remedy = remedies[dtype.kind] ?? 'convert it with copy({ dtype })';
  const message = `${framework} takes no ${dtype}, only ${[...supported].join(', ')}; ${remedy}`;
  return new StridedError('ERR_DTYPE', message);
}

/** Runs `use` on a view that the caller owns, and then closes it. */
export function closing<V extends StridedMemoryView, T>(view: V, use: (view: V) => T): T {
  try {
    return use(view);
  } finally {
    view.close();
  }
}

/** Runs `use` on a view of `source`, which is imported for that long unless it is a view. */
export function viewing<T>(
  source: TensorLike,
  options: AdapterOptions | undefined,
  use: (view: StridedMemoryView, copy: Copy) => T,
): T {
  const copy = copyOf(options);
  if (!(source instanceof StridedMemoryView)) {
    return closing(StridedMemoryView.from(source), (view) => use(view, copy));
  }
  if (source.closed) throw new StridedError('ERR_CLOSED', 'cannot hand over a view that is closed');
  return use(source, copy);
}
