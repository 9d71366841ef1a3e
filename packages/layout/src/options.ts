/** Checks objects of options, so that none is ignored. */

import { describe } from './describe.js';
import { StridedError } from './errors.js';

const NONE = /* @__PURE__ */ Object.freeze({});

declare const complete: unique symbol;

/** The names of all the options in `T`. */
export type OptionNames<T> = readonly string[] & { readonly [complete]: Record<keyof T, true> };

/**
 * The names for {@link checkedOptions}. It does not compile if one is missing, or is not in `T`.
 *
 * @example
 * const SHARING = optionNames<ShareOptions>({ copy: true, signal: true });
 */
export function optionNames<T>(names: Record<keyof T, true>): OptionNames<T> {
  return Object.keys(names) as never;
}

function letterPairsOf(word: string): Set<string> {
  const letters = ` ${word.slice(0, 64).toLowerCase()} `;
  return new Set(Array.from({ length: letters.length - 1 }, (_, at) => letters.slice(at, at + 2)));
}

/** The name that shares the most pairs of letters with `key`, if any shares a fair part. */
function nearestTo(key: string, names: readonly string[]): string | undefined {
  const pairs = letterPairsOf(key);
  const likenesses = names.map((name) => {
    const own = [...letterPairsOf(name)];
    return (2 * own.filter((pair) => pairs.has(pair)).length) / (own.length + pairs.size);
  });
  return names[likenesses.indexOf(Math.max(0.4, ...likenesses))];
}

function refuseKey(options: object, key: string, names: readonly string[], what: string): void {
  // A method is no option: an AbortController may stand for `{ signal }`, as it may for `fetch`.
  if (!Object.hasOwn(options, key) && (key in {} || typeof options[key as never] === 'function'))
    return;
  const nearest = nearestTo(key, names);
  const guess = nearest === undefined ? '' : ` (did you mean '${nearest}'?)`;
  const known = names.length === 0 ? 'this call takes none' : `the ${what} are ${names.join(', ')}`;
  throw new StridedError('ERR_ARGUMENT', `unknown option ${describe(key)}${guess}; ${known}`);
}

/** An instance with no keys, such as a stream or a `Map`, is a value in the place of the options. */
function isStray(options: object, names: readonly string[]): boolean {
  const prototype = Object.getPrototypeOf(options);
  const isPlain = prototype === null || Object.getPrototypeOf(prototype) === null;
  return !isPlain && !names.some((name) => name in options);
}

/** `options`, or an empty object when left out. Any key that is not in `names` is refused. */
export function checkedOptions<T extends object>(
  options: T | undefined,
  names: OptionNames<NoInfer<T>>,
  what = 'options',
): Partial<T> {
  // This much is small enough to be inlined into every caller.
  return options === undefined ? NONE : withKnownKeys(options, names, what);
}

function withKnownKeys<T extends object>(options: T, names: readonly string[], what: string): T {
  if (typeof options === 'object' && options !== null && !Array.isArray(options)) {
    let isEmpty = true;
    for (const key in options) {
      isEmpty = false;
      // Keys are interned, so this compares pointers, which is quicker than a look-up or `includes`.
      let at = 0;
      while (at < names.length && names[at] !== key) at++;
      if (at === names.length) refuseKey(options, key, names, what);
    }
    if (!isEmpty || !isStray(options, names)) return options;
  }
  throw new StridedError('ERR_ARGUMENT', `${what} must be an object, got ${describe(options)}`);
}

/** Refuses options given to a call that has none. The index that `map` passes is let through. */
export function refuseOptions(extra: unknown): void {
  if (typeof extra !== 'object' || extra === null || Array.isArray(extra)) return;
  for (const key in extra) refuseKey(extra, key, [], 'options');
}
