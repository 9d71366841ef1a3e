/** `resize`: its pictures, its result, and what becomes of the resized bytes. */

import type { CopySettings, Job } from '@strided/buffer/internal/backend';
import { conversionOf, type Region } from '@strided/buffer/internal/transfer';
import {
  type DType,
  type DTypeLike,
  type DTypeNameOf,
  describe,
  dtype as dtypeOf,
  runLater,
  runNow,
  type Steps,
  StridedError,
} from '@strided/layout/internal';
import type { StridedMemoryView, TensorLike } from '@strided/memoryview';
import { isWithin, LONGEST_SIDE, type Pair } from '../arguments.js';
import { checkBytes, Operands, withAxes } from '../operands.js';
import { resizeJob } from './job.js';
import { perChannel, type Settings, settingsOf } from './options.js';
import { Pieces } from './pieces.js';
import { geometryOf } from './placement.js';
import type { ResizeOptions } from './types.js';

/** The most pictures in a list. */
const MOST_PICTURES = 2 ** 16;

function pictureOf(operands: Operands, name: string, value: unknown): Region {
  const region = operands.regionOf(name, value);
  checkBytes(name, region);
  const { shape } = region.layout;
  const [height, width, channels = 1] = shape;
  const refuse = (problem: string): never => {
    throw new StridedError('ERR_LAYOUT', `${name} has shape ${describe(shape)}, ${problem}`);
  };
  if (shape.length < 2) refuse('and needs [H, W, C] or [H, W]; give it one with fromTypedArray()');
  if (shape.length > 3) refuse('and needs [H, W, C] or [H, W]; pass a batch as a list, [...batch]');
  if (!isWithin(height, 1, LONGEST_SIDE) || !isWithin(width, 1, LONGEST_SIDE))
    refuse(`but each side needs from 1 to ${LONGEST_SIDE} pixels`);
  if (!isWithin(channels, 1, 4))
    refuse('but its last axis needs 1 to 4 channels; for planes, pass permuted([1, 2, 0])');
  return region;
}

function picturesOf(operands: Operands, given: unknown): Region[] {
  if (!Array.isArray(given)) return [pictureOf(operands, 'the picture', given)];
  if (!isWithin(given.length, 1, MOST_PICTURES)) {
    const message = `a list needs from 1 to ${MOST_PICTURES} pictures, got ${given.length}`;
    throw new StridedError('ERR_ARGUMENT', message);
  }
  return Array.from(given, (value, at) => pictureOf(operands, `picture ${at}`, value));
}

/** The shape of a batch's results, which must be the same for all. */
function commonShape(shapes: number[][]): number[] {
  const other = shapes.findIndex((shape) => String(shape) !== String(shapes[0]));
  if (other < 0) return shapes[0];
  throw new StridedError(
    'ERR_LAYOUT',
    `picture ${other} becomes ${describe(shapes[other])}, and picture 0 ${describe(shapes[0])}; a ` +
      'batch needs one number of channels, and one size: give [height, width] or a crop, or ' +
      'resize each and stack() them with pad',
  );
}

function dtypeOfResult({ dtype: spec, mean, std }: Settings, out: Region | undefined): DType {
  const isNormalised = mean !== undefined || std !== undefined;
  const dtype = dtypeOf(spec ?? out?.dtype ?? (isNormalised ? 'float32' : 'uint8'));
  const holdsBytes = dtype.kind === 'uint' || (dtype.kind === 'int' && dtype.itemsize > 1);
  if (dtype.kind === 'float' || (holdsBytes && !isNormalised)) return dtype;
  const values = isNormalised ? 'normalised values' : 'values from 0 to 255';
  throw new StridedError('ERR_DTYPE', `${dtype} cannot hold ${values}; use a float dtype`);
}

function castOf(dst: Region, src: Region, { mean, std }: Settings): CopySettings {
  if (mean === undefined && std === undefined)
    return dst.dtype.equals(src.dtype) ? {} : { conversion: conversionOf(dst, src, {}).conversion };
  const channels = dst.layout.shape[3];
  const divisors = perChannel('std', std ?? [1], channels);
  const scale = divisors.map((divisor) => 1 / (255 * divisor));
  const bias = perChannel('mean', mean ?? [0], channels).map((each, at) => -each / divisors[at]);
  return { conversion: conversionOf(dst, src, { scale, bias, axis: 3 }).conversion };
}

/** The axes of `region` that `axes` name, in that order. A missing one, -1, has one position. */
function arranged(region: Region, axes: number[]): Region {
  const { shape, stridesInBytes } = region.layout;
  const strides = axes.map((axis) => stridesInBytes[axis] ?? region.dtype.itemsize);
  return withAxes(
    region,
    axes.map((axis) => shape[axis] ?? 1),
    strides,
  );
}

function prepare(operands: Operands, given: unknown, settings: Settings): Job<Region> {
  const pictures = picturesOf(operands, given);
  const geometries = pictures.map(({ layout }) =>
    geometryOf(layout.shape.slice(0, 2) as Pair, settings),
  );
  const one = commonShape(
    pictures.map(({ layout }, at) => [...geometries[at].size, ...layout.shape.slice(2)]),
  );
  // The result's axes, as those of a batch of pictures with their channels last.
  const own = one.length === 2 ? [1, 2] : settings.hasChannelsFirst ? [3, 1, 2] : [1, 2, 3];
  const order = Array.isArray(given) ? [0, ...own] : own;
  const shape = order.map((axis) => [pictures.length, ...one][axis]);
  const pieces = new Pieces(
    settings.filter,
    perChannel('background', settings.background, one[2] ?? 1),
  );
  const dtype = dtypeOfResult(settings, operands.given);
  const result = operands.destination(shape, dtype, settings.memoryResource);
  const dst = arranged(
    result,
    [0, 1, 2, 3].map((axis) => order.indexOf(axis)),
  );
  const cast = castOf(dst, pictures[0], settings);
  for (const [slot, picture] of pictures.entries())
    pieces.add(slot, arranged(picture, [0, 1, 2]), geometries[slot]);
  return resizeJob(dst, pieces, cast);
}

function* resizing(given: unknown, options: ResizeOptions): Steps<unknown> {
  const settings = settingsOf(options);
  return yield* new Operands(settings.out).steps((operands) => prepare(operands, given, settings));
}

/**
 * Resizes a picture, crops it and normalises it, in one pass. The resized bytes are those of
 * Pillow's `Image.resize` of each channel.
 *
 * A picture is anything that `StridedMemoryView.from` takes: uint8 `[H, W, C]` with 1 to 4
 * channels, or `[H, W]`, in any strides. A list of them gives a batch.
 *
 * @throws `ERR_DTYPE` or `ERR_LAYOUT` for an array that is no such picture; `ERR_ARGUMENT` for a
 * wrong option; `ERR_DEVICE` for a GPU's memory.
 * @example
 * ```ts
 * const frame = StridedMemoryView.zeros([720, 1280, 3], 'uint8');
 * const input = resize([frame], { size: [640, 640], fit: 'contain', std: 1, channels: 'first' });
 * console.log(input.shape); // [ 1, 3, 640, 640 ]
 * ```
 */
export function resize<O extends TensorLike>(
  picture: TensorLike | readonly TensorLike[],
  options: ResizeOptions & { out: O },
): O;
export function resize<const S extends DTypeLike = string>(
  picture: TensorLike | readonly TensorLike[],
  options: ResizeOptions<S>,
): StridedMemoryView<DTypeNameOf<S>>;
export function resize(picture: unknown, options: ResizeOptions): unknown {
  return runNow(resizing(picture, options));
}

/**
 * {@link resize}, off the event loop. The pictures may be closed while it runs.
 *
 * @throws Rejects as {@link resize} throws.
 * @example
 * ```ts
 * const frame = StridedMemoryView.zeros([720, 1280, 3], 'uint8');
 * console.log((await resizeAsync(frame, { size: { longestEdge: 128 } })).shape); // [ 72, 128, 3 ]
 * ```
 */
export function resizeAsync<O extends TensorLike>(
  picture: TensorLike | readonly TensorLike[],
  options: ResizeOptions & { out: O },
): Promise<O>;
export function resizeAsync<const S extends DTypeLike = string>(
  picture: TensorLike | readonly TensorLike[],
  options: ResizeOptions<S>,
): Promise<StridedMemoryView<DTypeNameOf<S>>>;
export function resizeAsync(picture: unknown, options: ResizeOptions): Promise<unknown> {
  return runLater(resizing(picture, options));
}
