/**
 * Zero-copy tensor exchange for Node.js: every package but the adapters, under one name.
 *
 * ```ts
 * import { StridedMemoryView } from 'strided';
 *
 * const image = StridedMemoryView.fromTypedArray(new Uint8Array(24), { shape: [2, 4, 3] });
 * using planes = image.permuted([2, 0, 1]).copy({ dtype: 'float32', scale: 1 / 255 });
 * ```
 *
 * @module
 */

export {
  type Bytes,
  type Capsule,
  type DLPackOptions,
  type DLPackProducer,
  type HandleOptions,
  hostMemory,
  MemoryBuffer,
  type MemoryResource,
  memoryStats,
  type StreamLike,
  type StreamOptions,
  type Tensor,
} from '@strided/buffer';
export {
  type ArrayInterface,
  type ArrayInterfaceProducer,
  type CudaArrayInterface,
  type CudaArrayInterfaceProducer,
  exportArrayInterface,
  exportCudaArrayInterface,
  type InterfaceContents,
  type InterfaceDict,
  importArrayInterface,
  importCudaArrayInterface,
  readInterface,
} from '@strided/cai';
export {
  Device,
  DeviceMemoryResource,
  Event,
  type EventOptions,
  isAvailable,
  ManagedMemoryResource,
  type MemoryInfo,
  PinnedMemoryResource,
  Stream,
} from '@strided/cuda';
export {
  capsuleFromPointer,
  capsuleToPointer,
  closeCapsule,
  DLDeviceType,
  exportDLPack,
  importDLPack,
  isCapsule,
  isDLPackProducer,
  toCapsule,
} from '@strided/dlpack';
export {
  type Complex,
  DType,
  type DTypeKind,
  type DTypeLike,
  type DTypeName,
  type DTypeNameOf,
  type DTypeNameOfArray,
  dtype,
  type ElementValue,
  type ErrorCode,
  type Field,
  type FieldTuple,
  type FlattenOptions,
  type Index,
  type MaxItemsizeOptions,
  type Order,
  type RecordSpec,
  type RepackOptions,
  Slice,
  StridedError,
  StridedLayout,
  slice,
  type TypedArray,
  type TypedArrayOf,
  type ValueOf,
} from '@strided/layout';
export {
  type AllocateOptions,
  argsViewableAsStridedMemory,
  type CopyOptions,
  type CopyToNewOptions,
  type NameOfSource,
  type NestedArray,
  type ScaleOptions,
  type Shaping,
  type ShareToken,
  StridedMemoryView,
  type TensorLike,
  type Viewable,
  type Writable,
} from '@strided/memoryview';
export {
  type AbortOptions,
  type CallOptions,
  type Executor,
  type ExecutorOptions,
  inspectPython,
  type PyObject,
  type Python,
  PythonError,
  type PythonOptions,
  type PythonProblem,
  type PythonReport,
  type PyValue,
  startPython,
} from '@strided/python';
