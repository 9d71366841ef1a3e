/** Pictures on their way to a model. It runs in a browser too. */

const IMAGENET = { mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225], channels: 'first' };

/** A classifier's centre crop, and a detector's letterbox. */
const MODELS = {
  'crop-224': { size: { shortestEdge: 256 }, crop: [224, 224], ...IMAGENET },
  'letterbox-640': { size: [640, 640], fit: 'contain', background: 114, ...IMAGENET },
};

/** Each has a `name`, the picture's `size`, and the `options` of the resize. */
export function resizeCases(quick) {
  const sizes = quick
    ? [[360, 640]]
    : [
        [1080, 1920],
        [3000, 4000],
      ];
  return sizes.flatMap((size) =>
    Object.entries(MODELS).map(([model, options]) => ({
      name: `${size.join('x')}-to-${model}`,
      size,
      options,
    })),
  );
}

/** A picture's size and the options, for resizes that would each fill a different buffer. */
export const MEMORY_CASES = {
  '12 megapixels to a letterbox': [[3000, 4000], MODELS['letterbox-640']],
  '12 megapixels to one': [[6000, 2000], { size: [1, 1], filter: 'lanczos' }],
  'a panorama to half its size': [[600, 20_000], { size: [300, 10_000], filter: 'bicubic' }],
  'a tall picture to 100 rows': [[4000, 3000], { size: [100, 2900] }],
  'a thumbnail to 12 megapixels': [[150, 200], { size: [3000, 4000], ...IMAGENET }],
};

/** Smooth RGB or RGBA, on which resamplers that round and place their pixels differently still agree. */
export function smoothPixels([height, width], channels) {
  const pixels = new Uint8Array(height * width * channels).fill(255);
  const wave = (length, turns) =>
    Float32Array.from({ length }, (_, at) => 60 * Math.sin((turns * at) / length));
  for (let channel = 0; channel < 3; channel++) {
    const [down, across] = [wave(height, 3 + channel), wave(width, 6 - channel)];
    for (let y = 0, at = channel; y < height; y++)
      for (let x = 0; x < width; x++, at += channels) pixels[at] = 128 + down[y] + across[x];
  }
  return pixels;
}

/** Whether normalised planes are within some `levels` of 255 of each other. */
export function agreeWithin(levels, found, expected) {
  const tolerance = levels / 255 / Math.min(...IMAGENET.std) + 1e-5;
  return (
    found.length === expected.length &&
    found.every((value, at) => Math.abs(value - expected[at]) <= tolerance)
  );
}

/** The options of a copy that normalises bytes as `options` do, into planes. */
export function normalising({ mean, std }) {
  const [scale, bias] = [
    std.map((each) => 1 / (255 * each)),
    mean.map((each, at) => -each / std[at]),
  ];
  return { cast: true, scale, bias, axis: 0 };
}
