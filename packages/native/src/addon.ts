/** A stream's handle, and the object that keeps it valid. */
export interface StreamArgument {
  handle: bigint;
  owner?: object;
}

/** The memory of an operand whose handle is 0. */
type OperandArray = ArrayBufferView | null;

/** The addon's functions. `crates/napi` documents each, and what it keeps in the scratch buffer. */
export interface Addon {
  initialize(makeError: (code: never, message: string) => Error): ArrayBuffer;
  memoryStats(): { allocations: number; bytes: number };
  threadCount(): number;
  instructionSet(): string;
  /** Not on Windows. */
  loadGlobally(path: string): void;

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

  copy(dst: OperandArray, src: OperandArray, ...keepAlive: object[]): void;
  copyWith(
    dst: OperandArray,
    src: OperandArray,
    settings: Float64Array,
    stream: StreamArgument | undefined,
    ...keepAlive: object[]
  ): void;
  copyAsync(
    dst: OperandArray,
    src: OperandArray,
    settings: Float64Array,
    stream?: StreamArgument,
  ): Promise<Error | null>;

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
