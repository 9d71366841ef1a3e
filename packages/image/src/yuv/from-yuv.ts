import { destinationOf, type Job, sideOf } from '@strided/buffer/internal/backend';
import type { Region } from '@strided/buffer/internal/transfer';
import {
  booleanOption,
  checkedOptions,
  optionNames,
  runLater,
  runNow,
  type Steps,
} from '@strided/layout/internal';
import type { StridedMemoryView, TensorLike } from '@strided/memoryview';
import { checkResultSize, choiceOf, lengthOf, type Pair } from '../arguments.js';
import { YUV } from '../generated/job.js';
import { checkBytes, Operands } from '../operands.js';
import { termsOf } from './matrix.js';
import { planesOf } from './planes.js';
import type { YuvOptions } from './types.js';
import { yuvWork } from './work.js';

const OPTIONS = /* @__PURE__ */ optionNames<YuvOptions>({
  format: true,
  width: true,
  height: true,
  planes: true,
  matrix: true,
  fullRange: true,
  out: true,
});

function yuvJob(dst: Region, planes: Region[], terms: number[]): Job<Region> {
  return {
    type: YUV,
    dst,
    sources: planes,
    encode(list) {
      for (const operand of [dst, ...planes]) list.operand(operand);
      for (const term of terms) list.number(term);
    },
    work: () => yuvWork(destinationOf(dst), planes.map(sideOf), terms),
  };
}

function* converting(bytes: unknown, options: YuvOptions): Steps<unknown> {
  const given = checkedOptions(options, OPTIONS);
  const format = choiceOf('format', given.format, ['I420', 'NV12']);
  const size: Pair = [lengthOf('height', given.height), lengthOf('width', given.width)];
  checkResultSize(size);
  const matrix = choiceOf('matrix', given.matrix, ['bt601', 'bt709']);
  const terms = termsOf(matrix, booleanOption('fullRange', given.fullRange) ?? false);
  return yield* new Operands(given.out).steps((operands) => {
    const frame = operands.regionOf('the frame', bytes);
    checkBytes('the frame', frame);
    const planes = planesOf(frame, format, size, given.planes);
    return yuvJob(operands.destination([...size, 3], frame.dtype), planes, terms);
  });
}

/**
 * Turns the bytes of an 8-bit I420 or NV12 frame into RGB, as uint8 `[height, width, 3]`.
 *
 * @throws `ERR_BOUNDS` if a plane runs past the bytes; `ERR_ARGUMENT` for a missing or wrong
 * option.
 * @example
 * ```ts
 * const bytes = Uint8Array.of(81, 81, 81, 81, 90, 240);
 * const picture = fromYuv(bytes, { format: 'NV12', width: 2, height: 2, matrix: 'bt601' });
 * console.log(picture.sliced(0, 0).toArray()); // [ 254, 0, 0 ]
 * ```
 */
export function fromYuv<O extends TensorLike>(
  bytes: TensorLike,
  options: YuvOptions & { out: O },
): O;
export function fromYuv(bytes: TensorLike, options: YuvOptions): StridedMemoryView<'uint8'>;
export function fromYuv(bytes: unknown, options: YuvOptions): unknown {
  return runNow(converting(bytes, options));
}

/**
 * {@link fromYuv}, off the event loop.
 *
 * @throws Rejects as {@link fromYuv} throws.
 * @example
 * ```ts
 * const options = { format: 'I420', width: 2, height: 2, matrix: 'bt709' } as const;
 * console.log((await fromYuvAsync(new Uint8Array(6), options)).shape); // [ 2, 2, 3 ]
 * ```
 */
export function fromYuvAsync<O extends TensorLike>(
  bytes: TensorLike,
  options: YuvOptions & { out: O },
): Promise<O>;
export function fromYuvAsync(
  bytes: TensorLike,
  options: YuvOptions,
): Promise<StridedMemoryView<'uint8'>>;
export function fromYuvAsync(bytes: unknown, options: YuvOptions): Promise<unknown> {
  return runLater(converting(bytes, options));
}
