// Each case copies `source.permuted(axes).sliced(':', '::step')` into a dense array that exists
// already.

const onDevice = (name, dtype, shape, axes, step = 1) => ({
  name,
  dtype,
  shape,
  axes,
  step,
  from: 'device',
  to: 'device',
});
const transfer = (name, from, to, axes = [0, 1]) => ({
  name,
  dtype: 'float32',
  shape: [8192, 8192],
  axes,
  step: 1,
  from,
  to,
});

export const cases = [
  onDevice('dense', 'float32', [16384, 8192], [0, 1]),
  onDevice('transpose', 'float64', [8192, 8192], [1, 0]),
  onDevice('transpose', 'float32', [16384, 8192], [1, 0]),
  onDevice('transpose', 'float16', [16384, 16384], [1, 0]),
  onDevice('transpose', 'uint8', [32768, 16384], [1, 0]),
  onDevice('transpose, odd sizes', 'float32', [12289, 10241], [1, 0]),
  onDevice('NCHW to NHWC', 'float32', [256, 128, 64, 64], [0, 2, 3, 1]),
  onDevice('NHWC to NCHW, 3 channels', 'float32', [768, 224, 224, 3], [0, 3, 1, 2]),
  onDevice('NHWC to NCHW, 3 channels', 'uint8', [3072, 224, 224, 3], [0, 3, 1, 2]),
  onDevice('split attention heads', 'float16', [256, 512, 32, 64], [0, 2, 1, 3]),
  onDevice('reverse 6 axes', 'float32', [128, 16, 16, 16, 16, 16], [5, 4, 3, 2, 1, 0]),
  onDevice('every second column', 'float32', [16384, 16384], [0, 1], 2),
  transfer('upload', 'pinned', 'device'),
  transfer('download', 'device', 'pinned'),
  transfer('upload', 'host', 'device'),
  transfer('download', 'device', 'host'),
  transfer('transposed upload', 'pinned', 'device', [1, 0]),
];
