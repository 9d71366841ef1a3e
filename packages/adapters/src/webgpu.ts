/// <reference types="@webgpu/types" />
/**
 * Buffers and textures of WebGPU, in a browser or from npm's `webgpu`. WebGPU shares no memory, so each
 * call makes one copy, straight into or out of the mapped range.
 *
 * ```ts
 * const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC;
 * const buffer = toGpuBuffer(device, pixels.permuted([2, 0, 1]), { usage, dtype: 'float32', scale: 1 / 255 });
 * const planes = await fromGpuBuffer(device, buffer, { dtype: 'float32', shape: [3, height, width] });
 * ```
 *
 * @module
 */

import {
  type DTypeLike,
  type DTypeNameOf,
  type DTypeOption,
  dtype as dtypeOf,
  StridedError,
  StridedLayout,
} from '@strided/layout';
import {
  type ScaleOptions,
  type Shaping,
  StridedMemoryView,
  type TensorLike,
} from '@strided/memoryview';
import { closing, optionsOf, viewing, wrongKind } from './common/arguments.js';
import { nativeName } from './common/outgoing.js';
import { texelOf } from './webgpu/formats.js';
import {
  BUFFER_COPY_SRC,
  MAP_READ,
  TEXTURE_COPY_SRC,
  throughStaging,
  whileMapped,
} from './webgpu/read-back.js';

/** The options of {@link toGpuBuffer}. */
export interface GpuBufferOptions<S extends DTypeLike = string> extends ScaleOptions {
  /** Flags of `GPUBufferUsage`. */
  usage: number;
  /** The type of the buffer's elements; by default, the array's. */
  dtype?: DTypeOption<S>;
  /** The buffer's name in WebGPU's messages. */
  label?: string;
}

/** WebGPU copies and maps whole words, maps from a multiple of 8, and starts each row at one of 256. */
const [WORD, MAP_ALIGNMENT, ROW_ALIGNMENT] = [4, 8, 256];

const roundUp = (size: number, unit: number): number => Math.ceil(size / unit) * unit;

function checkDevice(caller: string, device: GPUDevice): void {
  if (typeof device?.createBuffer !== 'function') throw wrongKind(caller, 'a GPUDevice', device);
}

function newMappedBuffer(device: GPUDevice, descriptor: GPUBufferDescriptor): GPUBuffer {
  const { size } = descriptor;
  if (size > device.limits.maxBufferSize) {
    throw new StridedError(
      'ERR_OVERFLOW',
      `${size} bytes are past this device's maxBufferSize of ${device.limits.maxBufferSize}; take ` +
        'a slice, or raise that in the requiredLimits of requestDevice()',
    );
  }
  try {
    return device.createBuffer({ ...descriptor, mappedAtCreation: true });
  } catch (cause) {
    const message = `cannot map a new GPUBuffer of ${size} bytes; take a slice`;
    throw new StridedError('ERR_OUT_OF_MEMORY', message, { cause });
  }
}

/**
 * A new buffer with the elements in C order, cast and scaled on the way. Zeros fill its last word.
 *
 * @throws `ERR_DEVICE`, with WebGPU's message, if it refuses the buffer.
 * @example
 * ```ts
 * // With a device from navigator.gpu.
 * function upload(device: GPUDevice, pixels: Uint8Array) {
 *   return toGpuBuffer(device, pixels, { usage: GPUBufferUsage.STORAGE, dtype: 'float32', scale: 1 / 255 });
 * }
 * ```
 */
export function toGpuBuffer<const S extends DTypeLike = string>(
  device: GPUDevice,
  array: TensorLike,
  options: GpuBufferOptions<S>,
): GPUBuffer {
  checkDevice('toGpuBuffer', device);
  const {
    usage,
    dtype: spec,
    scale,
    bias,
    axis,
    round,
    label = '',
  } = optionsOf(options, {
    usage: true,
    dtype: true,
    scale: true,
    bias: true,
    axis: true,
    round: true,
    label: true,
  });
  if (!(typeof usage === 'number' && usage > 0 && usage === usage >>> 0))
    throw wrongKind('the option usage', 'flags of GPUBufferUsage', usage);
  return viewing(array, undefined, (view) => {
    const isSwapped = view.dtype.isByteSwapped;
    const dtype = dtypeOf((spec as DTypeLike) ?? (isSwapped ? nativeName(view) : view.dtype));
    const size = roundUp(view.size * dtype.itemsize, WORD);
    const buffer = newMappedBuffer(device, { size, usage, label });
    try {
      const shaping = { dtype, shape: view.shape };
      const bytes = size === 0 ? new ArrayBuffer(0) : buffer.getMappedRange();
      closing(StridedMemoryView.fromTypedArray(bytes, shaping), (mapped) =>
        mapped.copyFrom(view, { cast: true, scale, bias, axis, round }),
      );
    } catch (error) {
      buffer.destroy();
      throw error;
    }
    buffer.unmap();
    return buffer;
  });
}

/** A dense copy of the elements at `layout`, which lie `shift` bytes earlier in `bytes`. */
function copyOut(
  bytes: ArrayBuffer,
  { layout, dtype }: Pick<StridedMemoryView, 'layout' | 'dtype'>,
  shift: number,
): StridedMemoryView {
  const { shape, stridesInBytes, sliceOffsetInBytes } = layout;
  const shaping = { dtype, shape, stridesInBytes, byteOffset: sliceOffsetInBytes - shift };
  return closing(StridedMemoryView.fromTypedArray(bytes, shaping), (mapped) => mapped.copy());
}

/**
 * Copies elements to a new, dense owner, once the work that is now queued has ended. `shaping` says
 * where they lie, as for `fromTypedArray`. The buffer needs the usage `COPY_SRC` or `MAP_READ`.
 *
 * @throws Rejects with `ERR_BOUNDS` if the shape leaves the buffer, and with `ERR_DEVICE` if WebGPU
 * refuses the read.
 * @example
 * ```ts
 * // With a device from navigator.gpu.
 * async function scoresIn(device: GPUDevice, buffer: GPUBuffer) {
 *   return (await fromGpuBuffer(device, buffer, { dtype: 'float32', shape: [1000] })).toArray();
 * }
 * ```
 */
export async function fromGpuBuffer<const S extends DTypeLike = string>(
  device: GPUDevice,
  buffer: GPUBuffer,
  shaping: Omit<Shaping<S>, 'readonly'>,
): Promise<StridedMemoryView<DTypeNameOf<S>>> {
  optionsOf(shaping, {
    dtype: true,
    shape: true,
    layout: true,
    strides: true,
    stridesInBytes: true,
    offset: true,
    byteOffset: true,
  });
  checkDevice('fromGpuBuffer', device);
  if (typeof buffer?.mapAsync !== 'function')
    throw wrongKind('fromGpuBuffer', 'a GPUBuffer', buffer);
  if ((buffer.usage & (BUFFER_COPY_SRC | MAP_READ)) === 0) {
    const message = 'this GPUBuffer cannot be read; create it with the usage COPY_SRC';
    throw new StridedError('ERR_ARGUMENT', message);
  }
  // Memory that is never touched costs nothing, and has the shaping checked as any other is.
  const { layout, dtype } = closing(StridedMemoryView.empty([buffer.size], 'uint8'), (room) =>
    closing(StridedMemoryView.fromBuffer(room.buffer, shaping), (view) => view),
  );
  if (layout.volume === 0) return StridedMemoryView.empty(layout.shape, dtype) as never;
  const { shape, stridesInBytes, sliceOffsetInBytes } = layout;
  const lowest = stridesInBytes.reduce(
    (sum, stride, axis) => sum + Math.min(stride, 0) * (shape[axis] - 1),
    sliceOffsetInBytes,
  );
  const start = lowest - (lowest % MAP_ALIGNMENT);
  const size = roundUp(layout.requiredSizeInBytes(), WORD) - start;
  if (start + size > buffer.size) {
    const message = `WebGPU reads whole words, so not the end of a buffer of ${buffer.size} bytes; create it with ${start + size}`;
    throw new StridedError('ERR_BOUNDS', message);
  }
  const read = (bytes: ArrayBuffer) => copyOut(bytes, { layout, dtype }, start) as never;
  if (buffer.usage & MAP_READ) return whileMapped('the GPUBuffer', buffer, start, size, read);
  return throughStaging(
    'the GPUBuffer',
    device,
    size,
    (encoder, staging) => encoder.copyBufferToBuffer(buffer, start, staging, 0, size),
    read,
  );
}

function swapRedAndBlue(bgra: StridedMemoryView): StridedMemoryView {
  const rgba = StridedMemoryView.empty(bgra.shape, 'uint8');
  rgba.sliced('..., :3').copyFrom(bgra.sliced('..., 2::-1'));
  rgba.sliced('..., 3').copyFrom(bgra.sliced('..., 3'));
  return rgba;
}

/**
 * Copies the first mip level to a new owner of `[height, width, channels]`, with a leading axis if
 * there are several layers. The numbers are those stored, and BGRA becomes RGBA. The texture needs
 * the usage `COPY_SRC`.
 *
 * @throws Rejects with `ERR_DTYPE` for a packed or compressed format, and with `ERR_DEVICE` if
 * WebGPU refuses the read.
 * @example
 * ```ts
 * // With a device from navigator.gpu.
 * async function rgbOf(device: GPUDevice, texture: GPUTexture) {
 *   return (await fromGpuTexture(device, texture)).sliced('..., :3');
 * }
 * ```
 */
export async function fromGpuTexture(
  device: GPUDevice,
  texture: GPUTexture,
): Promise<StridedMemoryView>;
export async function fromGpuTexture(
  device: GPUDevice,
  texture: GPUTexture,
  extra?: object,
): Promise<StridedMemoryView> {
  optionsOf(extra, {});
  checkDevice('fromGpuTexture', device);
  if (typeof texture?.createView !== 'function')
    throw wrongKind('fromGpuTexture', 'a GPUTexture', texture);
  if ((texture.usage & TEXTURE_COPY_SRC) === 0) {
    const message =
      'this GPUTexture cannot be read; create it, or configure its canvas, with the usage COPY_SRC';
    throw new StridedError('ERR_ARGUMENT', message);
  }
  const { width, height, depthOrArrayLayers: depth, format } = texture;
  const { dtype, channels } = texelOf(format);
  const { itemsize } = dtypeOf(dtype);
  const bytesPerRow = roundUp(width * channels * itemsize, ROW_ALIGNMENT);
  const strides = [height * bytesPerRow, bytesPerRow, channels * itemsize, itemsize];
  const layers = StridedLayout.fromBytes([depth, height, width, channels], strides, itemsize);
  const { shape, stridesInBytes } = depth > 1 ? layers : layers.sliced(0);
  const rows = { bytesPerRow, rowsPerImage: height };
  return throughStaging(
    'the GPUTexture',
    device,
    depth * strides[0],
    (encoder, buffer) =>
      encoder.copyTextureToBuffer({ texture }, { buffer, ...rows }, [width, height, depth]),
    (bytes) =>
      closing(
        StridedMemoryView.fromTypedArray(bytes, { dtype, shape, stridesInBytes }),
        (mapped) => (format.startsWith('bgra') ? swapRedAndBlue(mapped) : mapped.copy()),
      ),
  );
}
