/** Asks a producer, which may be any JavaScript object, for its device and its capsule. */

import type { Capsule, DLPackOptions, DLPackProducer } from '@strided/buffer';
import { DLDeviceType } from '@strided/buffer/internal/exchange';
import { describe, isObject, messageOf, StridedError } from '@strided/layout/internal';
import { isCapsule } from './capsule.js';

/** The newest version that Strided reads. */
export const MAX_VERSION: readonly [number, number] = Object.freeze([1, 3] as const);

/**
 * Whether `value` has a `__dlpack__` method. It never throws.
 *
 * @example
 * ```ts
 * console.log(isDLPackProducer(StridedMemoryView.zeros([1], 'int8')), isDLPackProducer([])); // true false
 * ```
 */
export function isDLPackProducer(value: unknown): value is DLPackProducer {
  return isObject(value) && typeof value.__dlpack__ === 'function';
}

/** The error for what is neither a producer nor a capsule. */
export function notAProducer(value: unknown): StridedError {
  return new StridedError(
    isObject(value) ? 'ERR_PROTOCOL' : 'ERR_ARGUMENT',
    `expected a DLPack capsule or an object with __dlpack__(), got ${describe(value)}`,
  );
}

function failed(method: string, cause: unknown): StridedError {
  if (cause instanceof StridedError) return cause;
  const text = messageOf(cause);
  return new StridedError('ERR_PROTOCOL', `the producer's ${method}() failed: ${text}`, { cause });
}

/** The producer's device type, which must be one that Strided knows. */
export function deviceTypeOf(producer: DLPackProducer): number {
  let device: unknown;
  try {
    device = producer.__dlpack_device__();
  } catch (error) {
    throw failed('__dlpack_device__', error);
  }
  const [type, id] = Array.isArray(device) ? device : [];
  if (!Number.isInteger(type) || !Number.isInteger(id)) {
    const message = `__dlpack_device__() must return [type, id], got ${describe(device)}`;
    throw new StridedError('ERR_PROTOCOL', message);
  }
  const { CPU, CUDA, CUDAHost, CUDAManaged } = DLDeviceType;
  if (type === CPU || type === CUDA || type === CUDAHost || type === CUDAManaged) return type;
  throw new StridedError(
    'ERR_DEVICE',
    `DLPack device (${type}, ${id}) is not supported; move the tensor to the CPU (1), CUDA (2), ` +
      'pinned (3) or managed (13) memory',
  );
}

/** A producer from before DLPack 1.0 knows only `stream`, and may refuse anything else. */
function askAsLegacy(producer: DLPackProducer, options: DLPackOptions, first: unknown): unknown {
  const { stream, copy, dlDevice } = options;
  // Dropping a demand would change the result, and Strided's own errors are no refusal of a keyword.
  if (first instanceof StridedError || (copy ?? dlDevice ?? null) !== null) {
    throw failed('__dlpack__', first);
  }
  try {
    return producer.__dlpack__(stream === undefined ? {} : { stream });
  } catch (second) {
    throw failed('__dlpack__', (first as Error | null)?.name === 'TypeError' ? second : first);
  }
}

/** Calls `__dlpack__`. The capsule, not the request, decides which struct it holds. */
export function capsuleOf(producer: DLPackProducer, options: DLPackOptions): Capsule {
  let capsule: unknown;
  try {
    capsule = producer.__dlpack__(options);
  } catch (error) {
    capsule = askAsLegacy(producer, options, error);
  }
  if (isCapsule(capsule)) return capsule;
  const message = `__dlpack__() must return a DLPack capsule, got ${describe(capsule)}`;
  throw new StridedError('ERR_PROTOCOL', message);
}
