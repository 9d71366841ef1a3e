import type { MemoryResource, StreamOptions } from '@strided/buffer';
import type { DType, DTypeLike, DTypeNameOf, DTypeOption } from '@strided/layout';
import type { Shaping, StridedMemoryView, TensorLike } from '@strided/memoryview';

/** A file's path, or its bytes, which the arrays then alias. */
export type Source = string | URL | ArrayBufferLike | ArrayBufferView;

/** Arrays by name, in the order in which to save them. */
export type NamedArrays = Readonly<Record<string, TensorLike>> | ReadonlyMap<string, TensorLike>;

/** How to open a file. */
export interface OpenOptions {
  /** Gives read-only views of the file itself. If it is then cut short, reading them kills the process. */
  mmap?: boolean;
}

/** Where a tensor goes, and as what. */
export interface GetOptions<S extends DTypeLike = DTypeLike> extends StreamOptions {
  /** Plain host memory by default. */
  memoryResource?: MemoryResource | null;
  /** Casts the values as they are read. */
  dtype?: DTypeOption<S>;
}

/** The options of `loadNpy`. */
export interface LoadOptions<S extends DTypeLike = DTypeLike> extends OpenOptions, GetOptions<S> {}

/** The options of `saveNpz`. */
export interface NpzOptions {
  /** Deflates each array, as `np.savez_compressed` does. */
  compress?: boolean;
}

/** The options of `saveSafetensors` and `encodeSafetensors`. */
export interface SafetensorsOptions {
  metadata?: Readonly<Record<string, string>>;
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
  /** For dates and durations, the name of {@link dtype}, which has their unit, such as `<M8[s]`. */
  readonly storedAs?: string;
}

/** An open file of named tensors. */
export interface TensorFile extends Disposable {
  /** In the file's order. */
  readonly names: string[];
  /** A safetensors file's or index's own strings; empty for the other formats. */
  readonly metadata: Record<string, string>;
  /** Whether {@link names} has it. */
  has(name: string): boolean;
  /** Reads no data. */
  info(name: string): TensorInfo;
  /** Reads that tensor alone. The result is an owner, which outlives the file. */
  get<const S extends DTypeLike = string>(
    name: string,
    options?: GetOptions<S>,
  ): StridedMemoryView<DTypeNameOf<S>>;
  /** The same, off the event loop. The file may be closed meanwhile. */
  getAsync<const S extends DTypeLike = string>(
    name: string,
    options?: GetOptions<S>,
  ): Promise<StridedMemoryView<DTypeNameOf<S>>>;
  /** Closing twice does nothing. */
  close(): void;
}
