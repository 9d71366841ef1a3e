import type { StreamLike } from '@strided/buffer';
import { describe, StridedError } from '@strided/layout/internal';
import type { TensorLike } from './types.js';
import { StridedMemoryView } from './view.js';

/** An argument that is imported only when, and on the stream that, the function asks. */
export interface Viewable {
  /** The argument as the caller gave it. */
  readonly obj: TensorLike;
  /** A new owner, as from {@link StridedMemoryView.from}. */
  view(stream?: StreamLike | null): StridedMemoryView;
}

type Unwrapped<A extends unknown[]> = { [I in keyof A]: A[I] extends Viewable ? TensorLike : A[I] };

/**
 * Wraps `fn` so that the arguments at `indices` reach it as {@link Viewable}s.
 *
 * ```ts
 * const sizeOf = argsViewableAsStridedMemory([0], (array: Viewable) => {
 *   using view = array.view();
 *   return view.size;
 * });
 * ```
 */
export function argsViewableAsStridedMemory<A extends unknown[], R>(
  indices: readonly number[],
  fn: (...args: A) => R,
): (...args: Unwrapped<A>) => R {
  if (!Array.isArray(indices) || !indices.every(Number.isInteger) || typeof fn !== 'function') {
    const got = `${describe(indices)} and ${describe(fn)}`;
    throw new StridedError('ERR_ARGUMENT', `expected argument indices and a function, got ${got}`);
  }
  const chosen = new Set(indices);
  return function (this: unknown, ...args: unknown[]): R {
    const wrapped = args.map((obj, at) => {
      if (!chosen.has(at) && !chosen.has(at - args.length)) return obj;
      const view: Viewable['view'] = (stream) =>
        StridedMemoryView.from(obj as TensorLike, { stream });
      return { obj, view };
    });
    return fn.apply(this, wrapped as A);
  };
}
