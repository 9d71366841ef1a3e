/** The CUDA functions of the addon, and the checks that come before them. */

import { addon, isObject } from '@strided/buffer/internal';
import { describe, StridedError } from '@strided/layout/internal';
import type { StreamArgument } from '@strided/native';

declare const brand: unique symbol;

/** A native value, which is released by its close function or else by the collector. */
type Held<Name> = { readonly [brand]: Name };

/** A native stream. */
export type HeldStream = Held<'stream'>;

/** A native event, which is recorded once. */
export type HeldEvent = Held<'event'>;

/** `crates/napi/src/cuda` documents each function. */
interface Driver {
  cudaDeviceCount(): number;
  cudaDriverVersion(): [number, number];
  cudaDeviceName(id: number): string;
  cudaComputeCapability(id: number): [number, number];
  cudaMemoryInfo(id: number): { free: number; total: number };
  cudaDeviceSynchronize(id: number): void;
  cudaTrim(id: number): void;
  cudaAllocate(
    device: number | null,
    managed: boolean,
    size: number,
    stream?: StreamArgument,
  ): number;

  cudaStreamCreate(device: number): HeldStream;
  cudaStreamWrap(stream: StreamArgument, device?: number): HeldStream;
  cudaStreamHandle(stream: HeldStream): bigint;
  cudaStreamWait(stream: HeldStream, other: HeldStream): void;
  cudaStreamSynchronize(stream: HeldStream): void;
  cudaStreamClose(stream: HeldStream): void;

  cudaEventRecord(stream: HeldStream, timed: boolean): HeldEvent;
  cudaEventWait(stream: HeldStream, event: HeldEvent): void;
  cudaEventIsDone(event: HeldEvent): boolean;
  cudaEventSynchronize(event: HeldEvent): void;
  cudaEventElapsed(end: HeldEvent, start: HeldEvent): number;
  cudaEventNotify(event: HeldEvent, callback: () => void): Held<'outcome'>;
  cudaCheckOutcome(outcome: Held<'outcome'>): void;
  cudaEventClose(event: HeldEvent): void;
}

/** The addon, loaded on the first call. */
export function driver(): Driver {
  return addon() as unknown as Driver;
}

/** Whether there is a driver for CUDA 12.0 or later, and a device. `Device.count()` throws the reason. */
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
    let outcome!: Held<'outcome'>;
    await new Promise<void>((resolve) => {
      outcome = driver().cudaEventNotify(event, resolve);
    });
    driver().cudaCheckOutcome(outcome);
  } finally {
    clearInterval(keepAlive);
  }
}
