import type { Bytes, StreamLike } from '@strided/buffer';
import type { Descr } from '@strided/layout/internal';

/** NumPy's array interface, as Strided exports it. It holds no reference to the memory. */
export interface ArrayInterface {
  shape: number[];
  typestr: string;
  /** The address of element zero, which is 0 for an empty array, and the read-only flag. */
  data: [ptr: bigint, readonly: boolean];
  version: number;
  /** In bytes; `null` when C-contiguous. */
  strides: number[] | null;
  descr: Descr;
}

/** The CUDA Array Interface, as Strided exports it. */
export interface CudaArrayInterface extends ArrayInterface {
  /** The stream on which the data is ordered, for the consumer to wait for; `null` for none. */
  stream: bigint | null;
}

/** Either interface, as a producer may write it. */
export interface InterfaceDict {
  shape: readonly number[];
  typestr: string;
  /** An address and the read-only flag. NumPy's interface also takes bytes, or none for the object's own. */
  data?: readonly [ptr: bigint | number | null, readonly: boolean] | Bytes | null;
  version: number;
  strides?: readonly number[] | null;
  descr?: readonly unknown[] | null;
  /** Bytes from the start of `data`, when that is no address. */
  offset?: number | null;
  stream?: StreamLike | null;
}

/** An object that shows NumPy's array interface. */
export interface ArrayInterfaceProducer {
  readonly __array_interface__: InterfaceDict | undefined;
}

/** An object that shows the CUDA Array Interface. */
export interface CudaArrayInterfaceProducer {
  readonly __cuda_array_interface__: InterfaceDict | undefined;
}
