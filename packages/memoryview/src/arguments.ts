import type { StreamLike } from '@strided/buffer';
import { describe, StridedError } from '@strided/layout/internal';
import type { TensorLike } from './types.js';
import { StridedMemoryView } from './view.js';

/** An argument that is imported only when, and on the stream that, the function asks. */
export interface Viewable {
  /** The argument as the caller gave it. */
  readonly obj: TensorLike;
  /**
   * Views the argument, as {@link StridedMemoryView.from} does. The view is a new owner.
   *
   * @throws As {@link StridedMemoryView.from} does.
   * @example
   * ```ts
   * const nameOf = argsViewableAsStridedMemory([0], (array: Viewable) => array.view().dtype.name);
   * console.log(nameOf(new Int16Array(3))); // int16
   * ```
   */
  view(stream?: StreamLike | null): StridedMemoryView;
}

type Unwrapped<A extends unknown[]> = { [I in keyof A]: A[I] extends Viewable ? TensorLike : A[I] };

/**
 * Wraps `fn` so that the arguments at `indices` reach it as {@link Viewable}s, which it can view
 * when it chooses, and on the stream that it chooses.
 *
 * @throws `ERR_ARGUMENT` unless `indices` are positions, and `fn` is a function.
 * @example
 * ```ts
 * const sizeOf = argsViewableAsStridedMemory([0], (array: Viewable) => array.view().size);
 * console.log(sizeOf(new Int16Array(3))); // 3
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
