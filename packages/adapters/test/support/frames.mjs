// Real frames of YUV with known samples, and the RGB that the standards give for them.

const SHARES = {
  bt709: [0.2126, 0.0722],
  bt470bg: [0.299, 0.114],
  smpte170m: [0.299, 0.114],
  'bt2020-ncl': [0.2627, 0.0593],
};

/** The Y, U and V at a pixel. Neighbours differ widely, so a sample that is out of place shows. */
export const noisy = (row, column) =>
  [37, 101, 59].map((step, at) => (row * step * 3 + column * step + 85 * at) % 256);

/** One chroma everywhere, since a browser may blend that of neighbours. */
export const tinted = (row, column) => [70 + ((row * 31 + column * 17) % 100), 112, 160];

/** The rows and columns that share one U and V. */
const blockOf = (format) => (/444/.test(format) ? [1, 1] : /422/.test(format) ? [1, 2] : [2, 2]);

/** A frame of `samples`, whose alpha, if it has any, is 0. Other settings go to the constructor. */
export function yuvFrame(format, [height, width], samples, colorSpace, settings) {
  const plane = ([down, across], pick) => {
    const values = [];
    for (let row = 0; row < height; row += down)
      for (let column = 0; column < width; column += across)
        values.push(pick(samples(row, column)));
    return values.flat();
  };
  const chroma = format === 'NV12' ? [([, u, v]) => [u, v]] : [([, u]) => u, ([, , v]) => v];
  const values = [
    plane([1, 1], ([y]) => y),
    ...chroma.map((pick) => plane(blockOf(format), pick)),
    format.includes('A') ? plane([1, 1], () => 0) : [],
  ].flat();
  const data = /P10/.test(format)
    ? Uint16Array.from(values, (each) => 4 * each)
    : Uint8Array.from(values);
  const size = { codedHeight: height, codedWidth: width };
  return new VideoFrame(data, { format, ...size, colorSpace, timestamp: 0, ...settings });
}

/** The RGB of a rectangle of such a frame, unrounded and in one list. */
export function byFormula(format, { x = 0, y = 0, height, width }, samples, { matrix, fullRange }) {
  const [red, blue] = SHARES[matrix];
  const [black, luma, chroma] = fullRange ? [0, 1, 1] : [16, 255 / 219, 255 / 224];
  const [down, across] = blockOf(format);
  const values = [];
  for (let row = y; row < y + height; row++) {
    for (let column = x; column < x + width; column++) {
      // As in fromYuv, nothing is darker than black.
      const light = Math.max(samples(row, column)[0] - black, 0) * luma;
      const [, u, v] = samples(row - (row % down), column - (column % across));
      const r = light + 2 * (1 - red) * (v - 128) * chroma;
      const b = light + 2 * (1 - blue) * (u - 128) * chroma;
      values.push(r, (light - red * r - blue * b) / (1 - red - blue), b);
    }
  }
  return values.map((value) => Math.min(Math.max(value, 0), 255));
}

/** The RGB that a canvas shows of a frame, in one list. */
export function drawn(frame) {
  const { displayWidth: width, displayHeight: height } = frame;
  const context = new OffscreenCanvas(width, height).getContext('2d');
  context.drawImage(frame, 0, 0);
  return [...context.getImageData(0, 0, width, height).data].filter((_, at) => at % 4 < 3);
}
