import type { MemoryResource, StreamOptions } from '@strided/buffer';
import type { DType, DTypeLike, DTypeNameOf, DTypeOption } from '@strided/layout';
import type { Shaping, StridedMemoryView, TensorLike } from '@strided/memoryview';

/** A file's path, or its bytes, which the arrays then alias. */
export type Source = string | URL | ArrayBufferLike | ArrayBufferView;

/** A program's own way to a file's bytes, such as a storage service's client. */
export interface ByteSource {
  readonly size: number;
  /**
   * Gives exactly `length` bytes, which it does not change afterwards. Several calls may be waiting
   * at once.
   *
   * @throws Whatever your store throws. Strided does not try the read again.
   * @example
   * ```ts
   * const bytes = encodeNpy(Int8Array.of(1, 2));
   * const read = async (offset: number, length: number) => bytes.slice(offset, offset + length);
   * console.log((await loadNpyAsync({ size: bytes.length, read })).toArray()); // [ 1, 2 ]
   * ```
   */
  read(offset: number, length: number, options: { signal?: AbortSignal }): Promise<Uint8Array>;
}

/** What an async call reads. A URL object may be one of http or https; a string is always a path. */
export type AsyncSource = Source | Blob | ByteSource;

/** Arrays by name, in the order in which to save them; or an open file, which is read a piece at a time. */
export type NamedArrays =
  Readonly<Record<string, TensorLike>> | ReadonlyMap<string, TensorLike> | TensorFile;

/** Is told how many of a call's bytes have been read, or saved. */
export type OnProgress = (progress: { loaded: number; total: number }) => void;

/** How to open a file. */
export interface OpenOptions {
  /** Gives read-only views of the file itself. If it is then cut short, reading them kills the process. */
  mmap?: boolean;
}

/** How to ask a server. They hold for every later read of the file too. */
export interface RequestOptions {
  /** Sends the requests, in place of the global one. It must heed `redirect: 'manual'`. */
  fetch?: typeof fetch;
  /** They go only to the URL's own origin. */
  headers?: RequestInit['headers'];
  /** A request is tried again when nothing has arrived for this long. 15,000 by default. */
  stallMs?: number;
}

/** The options of `openTensorsAsync`. */
export interface AsyncOpenOptions extends OpenOptions, RequestOptions {
  /** Aborts this call, which then rejects with the signal's reason. Later reads have their own. */
  signal?: AbortSignal;
}

/** Which part of a tensor is read, where it goes, and as what. */
export interface GetOptions<S extends DTypeLike = DTypeLike> extends StreamOptions {
  /** Plain host memory by default. */
  memoryResource?: MemoryResource | null;
  /** Casts the values as they are read. For quantised blocks, it asks for their values. */
  dtype?: DTypeOption<S>;
  /** Reads only these positions of the first axis, from `start` up to but not including `stop`. */
  rows?: readonly [start: number, stop: number];
}

/** The options of `getAsync`. */
export interface AsyncGetOptions<S extends DTypeLike = DTypeLike> extends GetOptions<S> {
  /** Aborts the call, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** It counts bytes as the file has them, once they are unpacked. */
  onProgress?: OnProgress;
}

/** The options of `loadNpy`. */
export interface LoadOptions<S extends DTypeLike = DTypeLike> extends OpenOptions, GetOptions<S> {}

/** The options of `loadNpyAsync`. */
export interface AsyncLoadOptions<S extends DTypeLike = DTypeLike>
  extends AsyncOpenOptions,
    AsyncGetOptions<S> {}

/** The options of every save. */
export interface SaveOptions<S extends DTypeLike = DTypeLike> {
  /** Saves floating-point and quantised tensors as this floating-point dtype, and the others as they are. */
  dtype?: DTypeOption<S>;
  /** Saves only these. */
  names?: readonly string[];
  /** It counts the bytes of the arrays, as they are saved. */
  onProgress?: OnProgress;
}

/** The options of `saveNpz`. */
export interface NpzOptions<S extends DTypeLike = DTypeLike> extends SaveOptions<S> {
  /** Deflates each array, as `np.savez_compressed` does. */
  compress?: boolean;
}

/** The options of `saveSafetensors` and `encodeSafetensors`. */
export interface SafetensorsOptions<S extends DTypeLike = DTypeLike> extends SaveOptions<S> {
  /** For an open file, its own by default. */
  metadata?: Readonly<Record<string, string>>;
}

/** The options of `saveModel`. */
export interface ModelOptions<S extends DTypeLike = DTypeLike> extends SafetensorsOptions<S> {
  /** The most bytes of tensors in one file, unless a single one has more. 5e9 by default. */
  maxShardBytes?: number;
}

/** The options of `mapFile`. */
export interface MapOptions<S extends DTypeLike = DTypeLike> extends Shaping<S> {
  /** Whether writes are refused, which is the default, reach the file, or stay in this process. */
  mode?: 'read' | 'write' | 'copy-on-write';
}

/** What a header says of one tensor. */
export interface TensorInfo {
  readonly dtype: DType;
  readonly shape: readonly number[];
  /** The file's name for a type that is opaque here, such as `Q4_K`. For dates and durations, the name of {@link dtype}. */
  readonly storedAs?: string;
  /** For quantised blocks, the shape of their values. */
  readonly valueShape?: readonly number[];
}

/** A value in a file that is no tensor. An integer is a bigint only if a number cannot hold it. */
export type Attribute =
  | string
  | number
  | bigint
  | boolean
  | null
  | Uint8Array
  | Attribute[]
  | { [key: string]: Attribute };

/** An open file of named tensors. */
export interface TensorFile extends Disposable {
  /** In the file's order. */
  readonly names: string[];
  /** The file's own values, with their types: GGUF's keys, a checkpoint's plain values, or else its metadata. */
  readonly attributes: Record<string, Attribute>;
  /** Those that are strings. An index has all of its values here, the others as JSON. */
  readonly metadata: Record<string, string>;
  /**
   * Whether the file has a tensor of this name. It never throws.
   *
   * @example
   * ```ts
   * console.log(openTensors(encodeSafetensors({ bias: new Float32Array(2) })).has('bias')); // true
   * ```
   */
  has(name: string): boolean;
  /**
   * A tensor's dtype and shape. None of its data is read.
   *
   * @throws `ERR_ARGUMENT` if there is no such tensor.
   * @example
   * ```ts
   * const file = openTensors(encodeSafetensors({ bias: new Float32Array(2) }));
   * console.log(file.info('bias').shape); // [ 2 ]
   * ```
   */
  info(name: string): TensorInfo;
  /**
   * Reads that tensor alone. The result is an owner, which outlives the file. A URL or a blob needs
   * {@link getAsync}.
   *
   * @throws `ERR_ARGUMENT` if there is no such tensor; `ERR_BOUNDS` for rows that it lacks;
   * `ERR_IO` if the file has changed; `ERR_CLOSED` once it is closed.
   * @example
   * ```ts
   * const file = openTensors(encodeSafetensors({ bias: Float32Array.of(1, 2) }));
   * console.log(file.get('bias', { dtype: 'int8' }).toArray()); // [ 1, 2 ]
   * ```
   */
  get<const S extends DTypeLike = string>(
    name: string,
    options?: GetOptions<S>,
  ): StridedMemoryView<DTypeNameOf<S>>;
  /**
   * {@link get}, off the event loop. The file may be closed meanwhile.
   *
   * @throws Rejects as {@link get} throws, and with the signal's reason on an abort.
   * @example
   * ```ts
   * const file = await openTensorsAsync(new Blob([encodeSafetensors({ ids: Int8Array.of(1, 2, 3) })]));
   * console.log((await file.getAsync('ids', { rows: [0, 2] })).toArray()); // [ 1, 2 ]
   * ```
   */
  getAsync<const S extends DTypeLike = string>(
    name: string,
    options?: AsyncGetOptions<S>,
  ): Promise<StridedMemoryView<DTypeNameOf<S>>>;
  /**
   * Closes the file, once its reads have ended. The tensors that were read stay valid. Closing
   * twice does nothing. It never throws.
   *
   * @example
   * ```ts
   * const file = openTensors(encodeSafetensors({ bias: Float32Array.of(1, 2) }));
   * const bias = file.get('bias');
   * file.close();
   * console.log(bias.toArray()); // [ 1, 2 ]
   * ```
   */
  close(): void;
}
