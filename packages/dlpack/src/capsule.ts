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

/** Whether `value` is a capsule, consumed or not, from any addon or installed copy of Strided. */
export function isCapsule(value: unknown): value is Capsule {
  return (
    typeof value === 'object' &&
    value !== null &&
    hasNativeMemory() &&
    backend().exchange.isCapsule(value)
  );
}

/**
 * Takes over the managed tensor at `ptr`, on the caller's word. It is a `DLManagedTensorVersioned`
 * unless `versioned` is false.
 */
export function capsuleFromPointer(ptr: bigint, options?: { versioned?: boolean }): Capsule {
  const versioned =
    booleanOption('versioned', checkedOptions(options, POINTER_OPTIONS).versioned) ?? true;
  makeRoom();
  countWatched(true);
  return backend().exchange.capsuleFromPointer(addressArgument(ptr), versioned) as Capsule;
}

/** Consumes a capsule. The caller must call the deleter of the struct at the returned address. */
export function capsuleToPointer(capsule: Capsule): bigint {
  return backend().exchange.capsuleToPointer(capsule);
}

/** Calls the deleter now. On a consumed capsule this does nothing. */
export function closeCapsule(capsule: Capsule): void {
  backend().exchange.closeCapsule(capsule);
}
