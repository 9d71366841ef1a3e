// The cases, as plain data that peers.py reads too. `work` names a function of work.mjs.

/**
 * Copies `source.permuted(axes).sliced(':', 'start::step')` into a dense array of the dtype `into`,
 * which exists already.
 */
const copy = (name, dtype, shape, axes, more) => ({
  ...{ work: 'copy', name, dtype, shape, axes },
  ...{ start: 0, step: 1, into: dtype, from: 'device', to: 'device', ...more },
});
const transfer = (name, from, to, axes = [0, 1]) =>
  copy(`${name}, ${from} to ${to}`, 'float32', [8192, 8192], axes, { from, to });
const cast = (name, dtype, shape, axes, into) =>
  copy(`${name} to ${into}`, dtype, shape, axes, { into });

/** Picks a quarter of the rows, by random indices that are on the device. */
const take = (name, shape) => ({ work: 'take', name, dtype: 'float32', shape });

/** From pageable NHWC pixels to a new NCHW array. */
const normalise = (shape) => ({
  ...{ work: 'normalise', name: 'host pixels to normalised float16 planes', dtype: 'uint8', shape },
  ...{ mean: [0.485, 0.456, 0.406], deviation: [0.229, 0.224, 0.225] },
});

export const cases = [
  copy('dense', 'float32', [16384, 8192], [0, 1]),
  copy('transpose', 'float64', [8192, 8192], [1, 0]),
  copy('transpose', 'float32', [16384, 8192], [1, 0]),
  copy('transpose', 'float16', [16384, 16384], [1, 0]),
  copy('transpose', 'uint8', [32768, 16384], [1, 0]),
  copy('transpose, odd sizes', 'float32', [12289, 10241], [1, 0]),
  copy('transpose, odd sizes', 'float16', [16381, 12289], [1, 0]),
  copy('transpose, odd sizes', 'uint8', [24571, 16381], [1, 0]),
  copy('NCHW to NHWC', 'float32', [256, 128, 64, 64], [0, 2, 3, 1]),
  copy('NHWC to NCHW, 3 channels', 'float32', [768, 224, 224, 3], [0, 3, 1, 2]),
  copy('NHWC to NCHW, 3 channels', 'uint8', [3072, 224, 224, 3], [0, 3, 1, 2]),
  copy('NCHW to NHWC, 3 channels', 'uint8', [3072, 3, 224, 224], [0, 2, 3, 1]),
  copy('split attention heads', 'float16', [256, 512, 32, 64], [0, 2, 1, 3]),
  copy('reverse 6 axes', 'float32', [128, 16, 16, 16, 16, 16], [5, 4, 3, 2, 1, 0]),
  copy('every second column', 'float32', [16384, 16384], [0, 1], { step: 2 }),
  copy('unaligned rows', 'float32', [16384, 8192], [0, 1], { start: 1 }),
  copy('unaligned rows', 'uint8', [32768, 16384], [0, 1], { start: 1 }),
  cast('dense', 'float32', [16384, 8192], [0, 1], 'float16'),
  cast('dense', 'uint8', [16384, 8192], [0, 1], 'float32'),
  cast('transpose', 'float32', [16384, 8192], [1, 0], 'float16'),
  cast('NHWC to NCHW, 3 channels,', 'uint8', [768, 224, 224, 3], [0, 3, 1, 2], 'float32'),
  take('take rows', [524288, 384]),
  take('take single items', [2 ** 27]),
  transfer('upload', 'pinned', 'device'),
  transfer('download', 'device', 'pinned'),
  transfer('upload', 'host', 'device'),
  transfer('download', 'device', 'host'),
  transfer('transposed upload', 'pinned', 'device', [1, 0]),
  normalise([1, 1080, 1920, 3]),
  normalise([256, 224, 224, 3]),
  {
    ...{ work: 'launch', name: 'launch with two arrays', dtype: 'float32', shape: [1] },
    source: 'extern "C" __global__ void copy_first(float* to, const float* from) { *to = *from; }',
  },
];
