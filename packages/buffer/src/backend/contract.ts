/** What the runtime needs of a back end. Only a back end touches raw memory. */

import type { DType, StridedLayout, TypedArray } from '@strided/layout';
import type { Addon } from '@strided/native';

declare const opaque: unique symbol;

/** One counted reference to a native allocation. It is plain data, and holds until it is released. */
export type AllocationRef = { readonly [opaque]: 'allocation' };

/** Names an `ArrayBuffer`'s own reference to the allocation that it shows. */
export type AliasRef = { readonly [opaque]: 'alias' };

/** Where memory lives. */
export interface Space {
  readonly kind: 'host' | 'device' | 'pinned' | 'managed';
  /** The CUDA device; -1 for host and pinned memory, which belong to none. */
  readonly device: number;
}

/**
 * A space, or how to guess one that the driver will be asked for. With no driver, `'unknown'` is
 * host memory, and `'unknown-cuda'` is out of the host's reach.
 */
export type Location = Space | 'unknown' | 'unknown-cuda';

/** A CUDA stream's handle, and the object that keeps it valid. */
export interface StreamArgument {
  handle: bigint;
  keepAlive?: object;
}

/** Elements in a native allocation, or else in a typed array. */
export interface Operand {
  readonly storage: {
    readonly reference: AllocationRef | null;
    readonly array: TypedArray | null;
    /** Where the storage starts within the allocation. */
    readonly base: number;
  };
  readonly layout: StridedLayout;
  readonly dtype: DType;
  readonly readonly: boolean;
}

/** A real dtype, as DLPack numbers it. */
export interface ScalarType {
  code: number;
  bits: number;
  swapped: boolean;
}

/** One number, or one for each index of an axis. */
export type Factors = readonly number[] | Float64Array;

/** `dst = src * scale + bias`, with a change of type. Empty lists mean a plain cast. */
export interface Conversion {
  dst: ScalarType;
  src: ScalarType;
  /** Whether a float becomes the nearest integer, and is not truncated. */
  rounds: boolean;
  axis: number;
  scale: Factors;
  bias: Factors;
}

/** How to copy. */
export interface CopySettings {
  conversion?: Conversion;
  /** The parts of each item to write, when that is not all of it. */
  parts?: readonly (readonly [offset: number, size: number])[];
  stream?: StreamArgument;
  blocking?: boolean;
}

/** Copies the rows of `src` that `indices` pick along `axis`. The back end checks each index. */
export interface Take<Side extends Operand = Operand> {
  dst: Side;
  src: Side;
  axis: number;
  indices: Side;
  indexType: ScalarType;
  /** Whether `dst` is dropped after a failure, so that it may be written before the check. */
  isNew: boolean;
  settings: CopySettings;
}

/** Copies into boxes of one destination, which do not meet, as if all sources were read first. */
export interface Batch<Side extends Operand = Operand> {
  dst: Side;
  /** Each is broadcast to its box. */
  sources: readonly Side[];
  /**
   * For each series of sources: a first position and an extent for each axis, an index into
   * `settings`, and a count. Its sources have one shape, strides and item size. The first goes to
   * that box, and each other to the next box along `axis`.
   */
  boxes: Float64Array;
  axis: number;
  /** At least one. They have one stream. */
  settings: readonly CopySettings[];
}

/** Work in short pieces, after each of which it yields. */
export type Work = Generator<void, void, void>;

/** Writes the list of numbers from which the addon reads a job. */
export interface Encoder {
  number(value: number): void;
  operand(operand: Operand): void;
  /** Only where an operand lies, for one that is otherwise like the last. */
  place(operand: Operand): void;
  scalarType(type: ScalarType): void;
  /** All but the stream. */
  settings(settings: CopySettings): void;
}

/** An operation and its operands. Every back end runs it, at once or off the event loop. */
export interface Job<Side extends Operand = Operand> {
  /** Its number in `crates/boundary/src/job.rs`. */
  readonly type: number;
  /** The array that it writes, if it writes one. */
  readonly dst: Side | undefined;
  readonly sources: readonly Side[];
  readonly stream?: StreamArgument;
  /** Describes it to the addon, whose `jobs` module reads that. */
  encode(list: Encoder): void;
  /** Makes its checks, and gives the work that does it without the addon. */
  work?(): Work;
}

/** An argument of a kernel: a scalar, or an array that it takes as a pointer or as a view. */
export type KernelArgument =
  | { readonly bytes: DataView; readonly array?: undefined }
  | { readonly array: Operand; readonly isView: boolean; readonly isWritten: boolean };

/** Queues a kernel, whose parameters the arguments have been held against. */
export interface Launch {
  kernel: ReturnType<Cuda['cudaKernelCreate']>;
  /** The grid's three extents, the block's three, and the bytes of shared memory. */
  sizes: readonly number[];
  /** A scalar has 16 bytes. */
  args: readonly KernelArgument[];
  stream?: StreamArgument;
}

/** Work on arrays that only a GPU does. */
export interface Kernels {
  launch(launch: Launch): void;
  /** Compares the values of two arrays of one shape and type; `null` unless one GPU has both. */
  compare(a: Operand, b: Operand, type: ScalarType): boolean | null;
}

/**
 * The methods are all that a back end without native memory needs. It throws
 * `ERR_UNAVAILABLE` from the others.
 */
export interface Backend {
  /** Whether it has native memory, and so the groups below. */
  readonly isNative: boolean;
  /** Plain host memory, as a reference or as a typed array. */
  allocate(size: number, zeroed: boolean): AllocationRef | Uint8Array;
  /** With `blocks`, it waits for a GPU's part in the job too. */
  run(job: Job, blocks?: boolean): void;
  /** A refusal is thrown. Otherwise the job holds its arrays from the moment that this returns. */
  start(job: Job): Promise<void>;
  memoryStats(): { allocations: number; bytes: number };
  readonly collector: Collector;

  readonly allocations: Allocations;
  readonly files: Files;
  readonly streams: Streams;
  readonly exchange: Exchange;
  readonly kernels: Kernels;
  readonly cuda: Cuda;
}

/** Finds the holders that have been collected, and lets go for them. */
export interface Collector {
  /** Has `number` passed to `release` once `holder` has been collected. */
  watchOther(holder: object, number: number, release: (numbers: number[]) => void): void;
  /** The living holders that are watched with this `release`. Only the addon can list them. */
  watchedWith(release: (numbers: number[]) => void): object[];
  /** Looks at the holders that may be in V8's young generation, or at all. */
  sweep(includesOld: boolean): void;
  /** The weight of the process's allocations, and of the holders that are watched. */
  heldWeight(): number;
  /** Tells V8 how much is held outside its heap, in place of the last figure. */
  reportWeight(weight: number): void;
  /** The bytes that `malloc` has handed out, to every library; 0 where it cannot be asked. */
  mallocBytes(): number;
}

/** Memory that something else allocated. */
export interface External {
  address: bigint;
  size: number;
  readonly: boolean;
  location: Location;
  /** It is held weakly until the memory is used beyond one call, so that a cycle can be collected. */
  keepAlive?: object;
  /** Called once on this thread, in place of holding `keepAlive`. */
  release?: () => void;
}

/** What writing to a mapped file does: it is refused, reaches the file, or stays in this process. */
export type MapMode = 'read' | 'write' | 'copy-on-write';

/** Files, most of which Node has opened. A failure is `ERR_IO`. */
export interface Files {
  /** The first `size` bytes. The file may be closed afterwards. */
  map(descriptor: number, size: number, mode: MapMode): AllocationRef;
  /** Hints that `size` bytes will be written. */
  reserve(descriptor: number, size: number): void;
  /** Takes the lock that keeps its writers apart, or gives it up. It is false if another holds it. */
  lock(descriptor: number, isLocked: boolean): boolean;
  /** Whether any thread has it from {@link map}, for writing. */
  isMappedForWriting(descriptor: number): boolean;
  /** Whether some program has it open in a way that forbids a rename, as only Windows lets it. */
  isKeptInPlace(path: string): boolean;
  /** Replaces a file that is open, as Windows can on some file systems. It is false if that fails. */
  renameOverOpen(from: string, to: string): boolean;
}

/** Native memory. */
export interface Allocations {
  allocateIn(space: Space, size: number, stream?: StreamArgument): AllocationRef;
  /** In the space of `model`, on `stream` or else on the model's own. */
  allocateLike(model: AllocationRef, size: number, stream?: StreamArgument): AllocationRef;
  adopt(external: External): AllocationRef;
  /** Zeroed memory that other processes can open. */
  allocateShared(size: number): AllocationRef;
  openShared(name: string): { reference: AllocationRef; size: number };
  /** The name by which {@link openShared} finds it, for a descriptor; `null` for any other memory. */
  describeSegment(reference: AllocationRef): string | null;
  retain(reference: AllocationRef): AllocationRef;
  /** Releasing twice does nothing. */
  release(reference: AllocationRef): void;
  /** Has a sweep release the reference once `owner` has been collected. */
  watchOwner(owner: object, reference: AllocationRef): void;
  /** What {@link watchOwner} was given; `null` once that is closed or collected. */
  ownerOf(reference: AllocationRef): object | null;
  /** Whether the bytes of an `ArrayBuffer` can be held apart from the object. */
  readonly holdsBytes: boolean;
  addressOf(reference: AllocationRef): bigint;
  addressOfArray(array: ArrayBufferView): bigint;
  spaceOf(reference: AllocationRef): Space;
}

/** The order of work on memory that a GPU can reach. */
export interface Streams {
  streamOf(reference: AllocationRef): bigint | null;
  /** Declares that new memory is already ordered on `stream`. */
  adoptStream(reference: AllocationRef, stream: StreamArgument): void;
  /** Orders new memory between its producer's stream and its consumer's, both ways. */
  shareStream(reference: AllocationRef, producer: StreamArgument, consumer?: StreamArgument): void;
  orderAfter(reference: AllocationRef, stream: StreamArgument): void;
  handTo(reference: AllocationRef, stream: StreamArgument): void;
  prepareHostAccess(reference: AllocationRef): void;
}

/** The arguments of `__dlpack__`, validated. */
export interface ExportRequest {
  versioned: boolean;
  copy?: boolean;
  device?: readonly [type: number, id: number];
  stream?: StreamArgument;
}

/** A tensor whose allocation spans exactly its lowest to its highest byte. */
export interface Imported {
  reference: AllocationRef;
  size: number;
  /** `null` if the driver is yet to be asked. */
  space: Space | null;
  layout: StridedLayout;
  dtype: DType;
  readonly: boolean;
}

/** The ways into and out of native memory. */
export interface Exchange {
  /** Memory that `isMovable` cannot be held, so a read-only copy stands in for it. */
  exportCapsule(tensor: Operand, isMovable: boolean, request: ExportRequest): object;
  /** Consumes the capsule. A refusal calls the deleter. */
  importCapsule(capsule: unknown): Imported;
  /** The same for the tensor that the Python addon has deposited. With `locate`, the driver names its device. */
  importDeposited(locate: boolean): Imported;
  capsuleFromDeposited(): object;
  isCapsule(value: unknown): boolean;
  capsuleFromPointer(address: bigint, versioned: boolean): object;
  capsuleToPointer(capsule: unknown): bigint;
  closeCapsule(capsule: unknown): void;

  /** Gives the number by which the Python addon claims the tensor. It holds its own reference. */
  lend(tensor: Operand, isMovable: boolean): number;
  /** Ends a loan, unless it has been claimed. */
  endLoan(loan: number): void;
  /** The address of the C table of `crates/core/src/bridge.rs`. */
  bridgeTable(): bigint;

  /** `null` where external buffers are forbidden. Only one for the user holds a `keepAlive`. */
  createAlias(
    reference: AllocationRef,
    offset: number,
    size: number,
    isForUser: boolean,
  ): { buffer: ArrayBuffer; alias: AliasRef } | null;
  /** `null` if the alias has ended. */
  retainAlias(alias: AliasRef): AllocationRef | null;
  /** Detaches the buffer and ends the alias. One whose buffer has moved waits for a sweep. */
  endAlias(alias: AliasRef, buffer: ArrayBuffer): void;

  /** A token that holds the allocation until one claim, on any thread. */
  share(reference: AllocationRef): string;
  claimShared(token: string): { reference: AllocationRef; size: number };
}

/** Devices, streams, events and the compiler. Only the addon has them, so they are its own functions. */
export type Cuda = Pick<Addon, Extract<keyof Addon, `cuda${string}`>>;
