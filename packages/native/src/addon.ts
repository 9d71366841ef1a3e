/** A stream's handle, and the object that keeps it valid. */
export interface StreamArgument {
  handle: bigint;
  owner?: object;
}

/** A real dtype, as DLPack numbers it. */
export interface ScalarArgument {
  code: number;
  bits: number;
  swapped: boolean;
}

/** `dst = src * scale + bias`, with a change of type. Empty lists mean a plain cast. */
export interface ConversionArgument {
  dst: ScalarArgument;
  src: ScalarArgument;
  scale: number[];
  bias: number[];
  axis: number;
}

/** How to copy. `parts` are the offsets and sizes to write within each item. */
export interface CopyArguments {
  conversion?: ConversionArgument;
  parts?: [offset: number, size: number][];
  stream?: StreamArgument;
  blocking?: boolean;
}

/** The memory of an operand whose handle is 0. */
type OperandArray = ArrayBufferView | null;

/** The addon's functions. `crates/napi` documents each, and what it keeps in the scratch buffer. */
export interface Addon {
  initialize(makeError: (code: never, message: string) => Error): ArrayBuffer;
  memoryStats(): { allocations: number; bytes: number };
  threadCount(): number;
  instructionSet(): string;

  allocate(size: number, zeroed: boolean): number;
  allocateLike(handle: number, size: number, stream?: StreamArgument): number;
  adopt(
    address: bigint,
    size: number,
    readonly: boolean,
    space: number,
    keeper: object | undefined,
    isRelease: boolean,
  ): number;
  retain(handle: number): number;
  release(handle: number): void;
  reportSize(handle: number): void;
  addressOf(handle: number): bigint;
  addressOfArray(array: ArrayBufferView): bigint;
  spaceOf(handle: number): number;

  streamOf(handle: number): bigint | null;
  adoptStream(handle: number, stream: StreamArgument): void;
  shareStream(handle: number, producer: StreamArgument, consumer?: StreamArgument): void;
  orderAfter(handle: number, stream: StreamArgument): void;
  handTo(handle: number, stream: StreamArgument): void;
  prepareHostAccess(handle: number): void;

  copy(dst: OperandArray, src: OperandArray): void;
  copyWith(dst: OperandArray, src: OperandArray, options: CopyArguments): void;
  copyAsync(dst: OperandArray, src: OperandArray, options: CopyArguments): Promise<Error | null>;

  expose(handle: number, offset: number, size: number, escapes: boolean): ArrayBuffer | null;
  retainLease(lease: number): number;
  detach(buffer: ArrayBuffer): boolean;
  endLease(lease: number): void;

  exportCapsule(array: OperandArray, stream?: StreamArgument): object;
  importCapsule(capsule: unknown): number;
  importPointer(address: bigint, versioned: boolean, locate: boolean): number;
  isCapsule(value: unknown): boolean;
  capsuleFromPointer(address: bigint, versioned: boolean): object;
  capsuleToPointer(capsule: unknown): bigint;
  closeCapsule(capsule: unknown): void;

  share(handle: number): string;
  claimShared(token: string): number;

  bridgeTable(): bigint;
  lend(array: OperandArray): bigint;
}
