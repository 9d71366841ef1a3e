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
  /** Exports the tensor. */
  __dlpack__(options?: DLPackOptions): Capsule;
  /** Where the tensor lives, as DLPack numbers devices. */
  __dlpack_device__(): readonly [type: number, id: number];
}
