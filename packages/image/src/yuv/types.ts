import type { TensorLike } from '@strided/memoryview';

/** Where a plane lies among a frame's bytes, as WebCodecs' `copyTo` gives it. */
export interface PlaneLayout {
  /** The byte at which its first row starts. */
  offset: number;
  /** The bytes from one row to the next. */
  stride: number;
}

/** What {@link fromYuv} must know of a frame. */
export interface YuvOptions {
  /** `'I420'` has planes of Y, U and V. `'NV12'` has one of Y, and one of U and V by turns. */
  format: 'I420' | 'NV12';
  /** In pixels. It may be odd. */
  width: number;
  /** In pixels. It may be odd. */
  height: number;
  /** One for each plane. By default they follow each other, with no padding. */
  planes?: readonly PlaneLayout[];
  /** It has no default, since a wrong guess shifts colours silently. */
  matrix: 'bt601' | 'bt709';
  /** Whether Y runs from 0 to 255, as in JPEG, and not from 16 to 235. `false` by default. */
  fullRange?: boolean;
  /** Where to write the result, which is then returned: uint8 `[height, width, 3]`, in any strides. */
  out?: TensorLike;
}
