import type { MemoryResource } from '@strided/buffer';
import type { DTypeLike, DTypeOption } from '@strided/layout';
import type { TensorLike } from '@strided/memoryview';

/** Pillow's filters of these names. */
export type Filter = 'nearest' | 'box' | 'bilinear' | 'bicubic' | 'lanczos';

/**
 * `[height, width]`; or the length of an edge, with the proportions kept; or `'same'`, which does not resize.
 * With both edges, the shorter has `shortestEdge` unless the longer would then pass `longestEdge`.
 */
export type PictureSize =
  | readonly [height: number, width: number]
  | readonly number[]
  | { shortestEdge: number; longestEdge?: number }
  | { longestEdge: number }
  | 'same';

/** The steps of {@link resize}, in the order in which they apply. */
export interface ResizeOptions<S extends DTypeLike = DTypeLike> {
  /** The size after resizing, and before the crop. */
  size: PictureSize;
  /** `'fill'`, the default, stretches. `'contain'` keeps the proportions, centres, and pads. */
  fit?: 'fill' | 'contain';
  /** `'bilinear'` by default. */
  filter?: Filter;
  /** The `[height, width]` to keep from the middle. What lies outside the picture is padded. */
  crop?: readonly number[];
  /** The bytes of the padding, which are normalised like any others: one, or one a channel. 0 by default. */
  background?: number | ArrayLike<number>;
  /** Each value becomes `(value / 255 - mean) / std`: one number, or one a channel. 0 by default. */
  mean?: number | ArrayLike<number>;
  /** 1 by default. Without `mean` and `std`, values stay from 0 to 255. */
  std?: number | ArrayLike<number>;
  /** `'last'`, the default, gives `[H, W, C]`, and `'first'` gives `[C, H, W]`. */
  channels?: 'last' | 'first';
  /** By default that of `out`; or else float32 with `mean` or `std`, and uint8 without. */
  dtype?: DTypeOption<S>;
  /** Where to write the result, which is then returned. It has the result's shape, in any strides. */
  out?: TensorLike;
  /** What allocates the result. The CPU must reach its memory. */
  memoryResource?: MemoryResource | null;
}

/** Where a picture lies in its result: a point `p` of it is at `p * scale + offset`. */
export interface Placement {
  /** The result's pixels for each of the picture's. */
  scale: [y: number, x: number];
  /** The picture's top left corner. It is negative where the crop cuts, and positive where there is padding. */
  offset: [y: number, x: number];
  /** The size of the result. */
  size: [height: number, width: number];
}
