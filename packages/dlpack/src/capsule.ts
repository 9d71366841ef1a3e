import type { Capsule } from '@strided/buffer';
import { backend, hasNativeMemory } from '@strided/buffer/internal/backend';
import { countWatched, makeRoom } from '@strided/buffer/internal/memory';
import {
  addressArgument,
  booleanOption,
  checkedOptions,
  optionNames,
} from '@strided/layout/internal';

const POINTER_OPTIONS = /* @__PURE__ */ optionNames<{ versioned?: boolean }>({ versioned: true });

/**
 * Whether `value` is a capsule, consumed or not, from any addon or installed copy of Strided. It
 * never throws.
 *
 * @example
 * ```ts
 * console.log(isCapsule(toCapsule(Int8Array.of(1))), isCapsule({})); // true false
 * ```
 */
export function isCapsule(value: unknown): value is Capsule {
  return (
    typeof value === 'object' &&
    value !== null &&
    hasNativeMemory() &&
    backend().exchange.isCapsule(value)
  );
}

/**
 * Makes a capsule that takes over the DLPack struct at `ptr`, as from an FFI call. That is a
 * `DLManagedTensorVersioned` unless `versioned` is false.
 *
 * @throws `ERR_ARGUMENT` for an address that is no bigint. A wrong address cannot be checked, and
 * can crash the process.
 * @example
 * ```ts
 * const pointer = capsuleToPointer(toCapsule(Int8Array.of(1, 2)));
 * console.log(StridedMemoryView.from(capsuleFromPointer(pointer)).toArray()); // [ 1, 2 ]
 * ```
 */
export function capsuleFromPointer(ptr: bigint, options?: { versioned?: boolean }): Capsule {
  const versioned =
    booleanOption('versioned', checkedOptions(options, POINTER_OPTIONS).versioned) ?? true;
  makeRoom();
  countWatched(true);
  return backend().exchange.capsuleFromPointer(addressArgument(ptr), versioned) as Capsule;
}

/**
 * Consumes a capsule, and gives the address of its DLPack struct, as for an FFI call. Whoever gets
 * the address must call the struct's deleter.
 *
 * @throws `ERR_PROTOCOL` for a capsule that was consumed already.
 * @example
 * ```ts
 * const pointer = capsuleToPointer(toCapsule(Int8Array.of(1, 2)));
 * console.log(typeof pointer); // bigint
 * closeCapsule(capsuleFromPointer(pointer));
 * ```
 */
export function capsuleToPointer(capsule: Capsule): bigint {
  return backend().exchange.capsuleToPointer(capsule);
}

/**
 * Lets go of the memory that a capsule holds, by calling its deleter now. On a consumed capsule
 * this does nothing.
 *
 * @throws `ERR_PROTOCOL` for a value that is no capsule.
 * @example
 * ```ts
 * const capsule = toCapsule(Int8Array.of(1, 2));
 * closeCapsule(capsule);
 * console.log(isCapsule(capsule)); // true
 * ```
 */
export function closeCapsule(capsule: Capsule): void {
  backend().exchange.closeCapsule(capsule);
}
