import type { YuvOptions } from './types.js';

/** The shares of red and of blue in brightness. */
const SHARES = { bt601: [0.299, 0.114], bt709: [0.2126, 0.0722] };

/** The fields of the `Matrix` in `crates/copy/src/picture/yuv.rs`, in order. */
export function termsOf(matrix: YuvOptions['matrix'], isFullRange: boolean): number[] {
  const [red, blue] = SHARES[matrix];
  const green = 1 - red - blue;
  const [black, luma, chroma] = isFullRange ? [0, 1, 1] : [16, 255 / 219, 255 / 224];
  const [redFromV, blueFromU] = [2 * (1 - red) * chroma, 2 * (1 - blue) * chroma];
  const colours = [redFromV, (-blueFromU * blue) / green, (-redFromV * red) / green, blueFromU];
  // Half a level makes the kernel's shift round.
  const offset = (128 - black) * luma + 0.5;
  return [black, luma * 4096, offset * 32, ...colours.map((each) => each * 4096)].map(Math.round);
}
