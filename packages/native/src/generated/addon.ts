// Generated from crates/napi by `npm run generate`. Do not edit.

// The TypeScript forms of this crate's own argument types. napi-rs declares the functions.

/** Any JavaScript value. */
type AnyValue = unknown;
/** An address, or a stream's handle. */
type Address = bigint;
/** One counted reference to an allocation. */
type Handle = number;

declare const held: unique symbol;
type HeldStream = { readonly [held]: 'stream' };
type HeldEvent = { readonly [held]: 'event' };
type Outcome = { readonly [held]: 'outcome' };
type HeldCode = { readonly [held]: 'code' };
type HeldKernel = { readonly [held]: 'kernel' };

export declare function addressOf(handle: Handle): Address;

export declare function addressOfArray(array: AnyValue): Address;

/** Wraps external memory, which `keep_alive` keeps valid. With `is_release`, it is called at the end. */
export declare function adopt(
  address: Address,
  size: number,
  readonly: boolean,
  space: number,
  keepAlive: AnyValue | undefined | null,
  isRelease: boolean,
): Handle;

/** Declares that fresh memory is already ordered on `stream`. */
export declare function adoptStream(handle: Handle, stream: StreamArgument): void;

/** Allocates plain host memory. */
export declare function allocate(size: number, zeroed: boolean): Handle;

/** Allocates in a space, on `stream` or else on the legacy stream. */
export declare function allocateIn(
  space: number,
  size: number,
  stream?: StreamArgument | undefined | null,
): Handle;

/** Allocates in the memory space of `handle`, on `stream` or else on that allocation's stream. */
export declare function allocateLike(
  handle: Handle,
  size: number,
  stream?: StreamArgument | undefined | null,
): Handle;

/** Allocates memory that other processes can open. */
export declare function allocateShared(size: number): Handle;

/** The C function table through which loans are used. */
export declare function bridgeTable(): Address;

export declare function capsuleFromDeposited(): AnyValue;

export declare function capsuleFromPointer(address: Address, versioned: boolean): AnyValue;

export declare function capsuleToPointer(capsule: AnyValue): Address;

/** Uses the token up, and sets `SIZE`. */
export declare function claimShared(token: string): Handle;

export declare function closeCapsule(capsule: AnyValue): void;

/**
 * Reads two operands and their type. Gives `null` unless one GPU has both. Further arguments are
 * kept from the collector until it returns.
 */
export declare function compareOnGpu(
  numbers: Float64Array,
  arrays: object[],
  ...keepAlive: object[]
): boolean | null;

export interface CompilerFacts {
  path: string;
  version: [number, number];
  architectures: Array<number>;
}

export interface CompilerInput {
  file: string;
  source: string;
  headers: Array<[string, string]>;
  options: Array<string>;
  names: Array<string>;
}

export interface CompilerOutput {
  ptx: string;
  cubin: Uint8Array;
  log: string;
  symbols: Array<string>;
}

/** Where NVRTC may be. */
export interface CompilerPlace {
  /** A file, or a name for the system to look for. */
  path: string;
  onlyIfLoaded: boolean;
}

/** A copy with no options. Further arguments are kept from the collector until it returns. */
export declare function copy(dst: AnyValue, src: AnyValue, ...keepAlive: object[]): void;

/** Like `copy`, with options. */
export declare function copyWith(
  dst: AnyValue,
  src: AnyValue,
  settings: Float64Array,
  stream: StreamArgument | undefined,
  ...keepAlive: object[]
): void;

/**
 * Returns the buffer and sets `ALIAS`; `null` where external buffers are forbidden.
 * Only a buffer for the user holds the object that keeps external memory alive.
 */
export declare function createAlias(
  handle: Handle,
  offset: number,
  size: number,
  isForUser: boolean,
): ArrayBuffer | null;

/** Throws if the wait failed. */
export declare function cudaCheckOutcome(outcome: Outcome): void;

/** The caller has checked that the cubin is whole. */
export declare function cudaCodeCreate(
  cubin?: Uint8Array | undefined | null,
  ptx?: string | undefined | null,
): HeldCode;

export declare function cudaCompile(
  place: CompilerPlace,
  input: CompilerInput,
): CompilerOutput | string;

export declare function cudaCompileAsync(
  place: CompilerPlace,
  input: CompilerInput,
): Promise<CompilerOutput | string>;

export declare function cudaCompilerOpen(place: CompilerPlace): CompilerFacts | string;

export declare function cudaCompilerOpenAsync(
  place: CompilerPlace,
): Promise<CompilerFacts | string>;

export declare function cudaComputeCapability(id: number): [number, number];

/** Throws the reason if CUDA is unavailable. */
export declare function cudaDeviceCount(): number;

export declare function cudaDeviceName(id: number): string;

export declare function cudaDeviceProperties(id: number): DeviceProperties;

export declare function cudaDeviceSynchronize(id: number): void;

export declare function cudaDriverVersion(): [number, number];

export declare function cudaEventClose(event: HeldEvent): void;

export declare function cudaEventElapsed(end: HeldEvent, start: HeldEvent): number;

export declare function cudaEventIsDone(event: HeldEvent): boolean;

/** Calls `callback` on this thread once the event's work has ended, unless the thread has by then. */
export declare function cudaEventNotify(event: HeldEvent, callback: AnyValue): Outcome;

export declare function cudaEventRecord(stream: HeldStream, timed: boolean): HeldEvent;

export declare function cudaEventSynchronize(event: HeldEvent): void;

export declare function cudaEventWait(stream: HeldStream, event: HeldEvent): void;

export declare function cudaKernelCreate(code: HeldCode, symbol: string): HeldKernel;

export declare function cudaMemoryInfo(id: number): MemoryInfo;

export declare function cudaStreamClose(stream: HeldStream): void;

export declare function cudaStreamCreate(device: number): HeldStream;

export declare function cudaStreamHandle(stream: HeldStream): Address;

export declare function cudaStreamSynchronize(stream: HeldStream): void;

export declare function cudaStreamWait(stream: HeldStream, other: HeldStream): void;

/** Wraps a handle. A default stream is tied to `device`, if there is one. */
export declare function cudaStreamWrap(
  stream: StreamArgument,
  device?: number | undefined | null,
): HeldStream;

export declare function cudaTrim(id: number): void;

export declare function cudaTrimPinned(): void;

/** The name of the segment that an allocation is, if it is one, for a descriptor that will be opened. */
export declare function describeSegment(handle: Handle): string | null;

/** Detaches an `ArrayBuffer`, on runtimes that have no `transfer()`. */
export declare function detach(buffer: AnyValue): boolean;

export interface DeviceProperties {
  multiprocessorCount: number;
  warpSize: number;
  maxThreadsPerBlock: number;
  maxThreadsPerMultiprocessor: number;
  maxBlock: [number, number, number];
  maxGrid: [number, number, number];
  maxSharedBytesPerBlock: number;
  maxSharedBytesPerMultiprocessor: number;
}

/** Ends an alias whose buffer the caller has just detached. */
export declare function endAlias(alias: number): void;

/** Ends a loan, unless it has been claimed. */
export declare function endLoan(number: number): void;

/** Exports the tensor in the scratch array, as `VERSIONED`, `COPY` and the device there ask. */
export declare function exportCapsule(
  array: AnyValue,
  stream?: StreamArgument | undefined | null,
): AnyValue;

export declare function handTo(handle: Handle, stream: StreamArgument): void;

/** The weight of the process's allocations, and of this thread's holders. */
export declare function heldWeight(): number;

/** Whether the bytes of an `ArrayBuffer` can be held apart from the object. */
export declare function holdsBytes(): boolean;

/** Consumes a capsule, and leaves its tensor in the scratch array. */
export declare function importCapsule(capsule: AnyValue): Handle;

/** The same for the tensor that was last deposited. With `locate`, the driver names its device. */
export declare function importDeposited(locate: boolean): Handle;

/**
 * Sets the environment up, and returns its scratch array's buffer.
 *
 * Every copy of the JavaScript that shares this addon calls it, as each test file does under Jest.
 * Errors are made by the last, so that the earlier ones can be collected.
 */
export declare function initialize(
  makeError: (code: string, message: string) => Error,
): ArrayBuffer;

export declare function instructionSet(): string;

export declare function isCapsule(value: AnyValue): boolean;

/** Whether some program has the file open in a way that forbids a rename. */
export declare function isFileKeptInPlace(path: string): boolean;

/** Whether any thread has mapped the file with `mapFile`, for writing. */
export declare function isFileMappedForWriting(descriptor: number): boolean;

/** Whether the process has a library of this file name. */
export declare function isLoaded(name: string): boolean;

/** Queues a kernel. The caller has held the arguments against its parameters. */
export declare function launch(
  kernel: HeldKernel,
  numbers: Float64Array,
  arrays: object[],
  stream: StreamArgument | undefined,
  ...keepAlive: object[]
): void;

/** Lends the tensor in the scratch array, and gives the number by which it is claimed. */
export declare function lend(array: AnyValue): number;

/** The library stays for good. `process.dlopen` will not do: Bun's and Deno's ignore its flags. */
export declare function loadGlobally(path: string): void;

/** Takes a file's lock, or gives it up. It is false if another holds it. */
export declare function lockFile(descriptor: number, isLocked: boolean): boolean;

/** The bytes that `malloc` has handed out; 0 where it cannot be asked. */
export declare function mallocBytes(): number;

/** Maps the first `size` bytes of a file that Node has opened. */
export declare function mapFile(
  descriptor: number,
  size: number,
  mode: 'read' | 'write' | 'copy-on-write',
): Handle;

export interface MemoryInfo {
  free: number;
  total: number;
}

export declare function memoryStats(): MemoryStats;

export interface MemoryStats {
  allocations: number;
  bytes: number;
}

/** Maps a whole segment, and leaves its size in the scratch array. */
export declare function openShared(name: string): Handle;

export declare function orderAfter(handle: Handle, stream: StreamArgument): void;

/** What `watchOwner` was given; `null` once that is closed or collected. */
export declare function ownerOf(handle: Handle): object | null;

export declare function prepareHostAccess(handle: Handle): void;

/** The version of all that passes between this addon and its packages. */
export declare function protocol(): number;

/** Drops the reference of an owner that is being closed. A stale handle is ignored. */
export declare function release(handle: Handle): void;

/**
 * Whether the rename succeeded. Unlike Node's, on Windows it replaces an open file, where the file
 * system can.
 */
export declare function renameOverOpenFile(from: string, to: string): boolean;

/** Tells V8 how much native memory this thread's JavaScript holds, in place of the last figure. */
export declare function reportWeight(weight: number): void;

/** Asks for room for `size` bytes in a file. */
export declare function reserveFile(descriptor: number, size: number): void;

export declare function retain(handle: Handle): Handle;

/** A new handle on the allocation behind an alias; `null` if that has ended. */
export declare function retainAlias(alias: number): Handle | null;

/** Runs a job. Further arguments are kept from the collector until it returns. */
export declare function runJob(
  numbers: Float64Array,
  arrays: object[],
  stream: StreamArgument | undefined,
  ...keepAlive: object[]
): void;

export declare function share(handle: Handle): string;

/** Orders fresh memory between its producer's stream and its consumer's, both ways. */
export declare function shareStream(
  handle: Handle,
  producer: StreamArgument,
  consumer?: StreamArgument | undefined | null,
): void;

export declare function spaceOf(handle: Handle): number;

/** The same, on the libuv pool. The promise gives `null`, or the error to throw. */
export declare function startJob(
  numbers: AnyValue,
  arrays: AnyValue,
  stream?: StreamArgument | undefined | null,
): Promise<Error | null>;

/** A stream's handle, and the object that keeps it valid. */
export interface StreamArgument {
  handle: Address;
  keepAlive?: AnyValue;
}

export declare function streamOf(handle: Handle): Address | null;

/** Lets go for the young holders that have been collected, or for all of them. */
export declare function sweep(includesOld: boolean): void;

export declare function threadCount(): number;

/** The living holders that `watchOther` was given with this `release`. */
export declare function watchedWith(release: (numbers: number[]) => void): object[];

/** Has a sweep pass `number` to `release` once `holder` has been collected. */
export declare function watchOther(
  holder: object,
  number: number,
  release: (numbers: number[]) => void,
): void;

/** Has a sweep release `handle` once `owner` has been collected. */
export declare function watchOwner(owner: AnyValue, handle: Handle): void;
