import type { StreamLike } from '../../memory/index.js';

declare const capsuleBrand: unique symbol;

/** An opaque DLPack tensor. It is consumed once; dropped unconsumed, it calls the deleter. */
export interface Capsule {
  readonly [capsuleBrand]: true;
}

/** The arguments of `__dlpack__`. */
export interface DLPackOptions {
  /** The consumer's stream, which is made to wait. Left out, it is the legacy stream. */
  stream?: StreamLike | null;
  /** The newest DLPack version that the consumer reads. Left out, it gets the legacy struct. */
  maxVersion?: readonly [major: number, minor: number] | null;
  /** The device wanted: the tensor's own, or `[1, 0]` for the CPU. */
  dlDevice?: readonly [type: number, id: number] | null;
  /** `true` always copies, `false` never does, and left out copies only when it must. */
  copy?: boolean | null;
}

/** Any object that speaks DLPack. */
export interface DLPackProducer {
  /**
   * Exports the array as a capsule, which the caller then consumes once.
   *
   * @throws `ERR_READONLY`, `ERR_LAYOUT` or `ERR_DEVICE` if it cannot be exported as the options
   * ask.
   * @example
   * ```ts
   * const producer: DLPackProducer = StridedMemoryView.fromArray([1, 2]);
   * console.log(isCapsule(producer.__dlpack__())); // true
   * ```
   */
  __dlpack__(options?: DLPackOptions): Capsule;
  /**
   * Where the array lives: DLPack's number for the kind of device, which is 1 for the CPU and 2 for
   * CUDA, and the device's id.
   *
   * @throws `ERR_CLOSED` once the memory is closed.
   * @example
   * ```ts
   * const producer: DLPackProducer = StridedMemoryView.fromArray([1, 2]);
   * console.log(producer.__dlpack_device__()); // [ 1, 0 ]
   * ```
   */
  __dlpack_device__(): readonly [type: number, id: number];
}
