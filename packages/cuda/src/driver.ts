/** The CUDA functions of the addon, and the checks that come before them. */

import { backend, type Cuda } from '@strided/buffer/internal/backend';
import { describe, isObject, StridedError } from '@strided/layout/internal';

/** A native stream, which is released by its close function or else by the collector. */
export type HeldStream = ReturnType<Cuda['cudaStreamCreate']>;

/** A native event, which is recorded once, and released in the same way. */
export type HeldEvent = ReturnType<Cuda['cudaEventRecord']>;

/** The first call loads the addon. */
export function driver(): Cuda {
  return backend().cuda;
}

/**
 * Whether there is a driver for CUDA 12.0 or later, and a device. `Device.count()` throws the
 * reason. It never throws.
 *
 * @example
 * ```ts
 * console.log(isAvailable() ? 'a GPU' : 'no GPU'); // a GPU
 * ```
 */
export function isAvailable(): boolean {
  try {
    return driver().cudaDeviceCount() > 0;
  } catch {
    return false;
  }
}

/** The ordinal of a `Device`, or an ordinal, once it is known to exist. */
export function deviceArgument(device: unknown): number {
  const id = isObject(device) ? device.id : device;
  if (typeof id !== 'number' || !Number.isInteger(id)) {
    const message = `a device must be a Device or a whole number, got ${describe(device)}`;
    throw new StridedError('ERR_ARGUMENT', message);
  }
  const count = driver().cudaDeviceCount();
  if (id < 0 || id >= count) {
    throw new StridedError('ERR_DEVICE', `there is no CUDA device ${id}; use 0 to ${count - 1}`);
  }
  return id + 0;
}

/** Resolves when the work before `event` is done. The event may be closed meanwhile. */
export async function whenDone(event: HeldEvent): Promise<void> {
  // The addon's queue does not keep the process alive, but a promise that is awaited must.
  const keepAlive = setInterval(() => {}, 2 ** 30);
  try {
    let outcome!: ReturnType<Cuda['cudaEventNotify']>;
    await new Promise<void>((resolve) => {
      outcome = driver().cudaEventNotify(event, resolve);
    });
    driver().cudaCheckOutcome(outcome);
  } finally {
    clearInterval(keepAlive);
  }
}
