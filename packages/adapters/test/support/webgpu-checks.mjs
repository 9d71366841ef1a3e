// What /webgpu must do with any implementation. It runs in Node and in a browser.
import { fromGpuBuffer, fromGpuTexture, toGpuBuffer } from '@strided/adapters/webgpu';
import { StridedMemoryView as View } from '@strided/memoryview';
import { refuses, same } from './checks.mjs';

const counting = (dtype, ...shape) =>
  View.fromTypedArray(
    Float64Array.from({ length: shape.reduce((a, b) => a * b) }, (_, at) => at % 101),
    { shape },
  ).copy({ dtype });

const readable = () => GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC;

function double(device, buffer) {
  const code = `@group(0) @binding(0) var<storage, read_write> values: array<f32>;
    @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { values[id.x] *= 2; }`;
  const compute = { module: device.createShaderModule({ code }) };
  const pipeline = device.createComputePipeline({ layout: 'auto', compute });
  const entries = [{ binding: 0, resource: { buffer } }];
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(buffer.size / 4);
  pass.end();
  device.queue.submit([encoder.finish()]);
}

function textureOf(device, format, texels) {
  const [depth, height, width, channels] = (texels.ndim === 3 ? texels.unsqueezed(0) : texels)
    .shape;
  const usage = GPUTextureUsage.COPY_SRC | GPUTextureUsage.COPY_DST;
  const texture = device.createTexture({ format, usage, size: [width, height, depth] });
  const rows = { bytesPerRow: width * channels * texels.itemsize, rowsPerImage: height };
  device.queue.writeTexture({ texture }, texels.toTypedArray({ copy: true }), rows, [
    width,
    height,
    depth,
  ]);
  return texture;
}

/** By name, a check of a device. */
export const webGpuChecks = {
  async 'a shader reads normalised planes, and its result comes back'(device) {
    const planes = counting('uint8', 4, 5, 3).sliced('::-1').permuted([2, 0, 1]);
    const terms = { dtype: 'float32', scale: [1, 0.5, 0.25], bias: -1, axis: 0 };
    const buffer = toGpuBuffer(device, planes, { usage: readable(), label: 'planes', ...terms });
    same(
      [buffer.size, buffer.usage, buffer.mapState, buffer.label],
      [240, readable(), 'unmapped', 'planes'],
    );
    double(device, buffer);
    const result = await fromGpuBuffer(device, buffer, { dtype: 'float32', shape: [3, 4, -1] });
    same([result, result.isOwner], [planes.copy({ ...terms, scale: [2, 1, 0.5], bias: -2 }), true]);
  },

  async 'sizes that are no whole words, empty arrays and big-endian ones arrive'(device) {
    const usage = readable();
    const bytes = toGpuBuffer(device, Uint8Array.of(1, 2, 3, 4, 5), { usage });
    same(
      (await fromGpuBuffer(device, bytes, { dtype: 'uint8' })).toArray(),
      [1, 2, 3, 4, 5, 0, 0, 0],
    );
    const empty = toGpuBuffer(device, View.zeros([0, 3], 'int32'), { usage });
    same((await fromGpuBuffer(device, empty, { dtype: 'int32', shape: [0, 3] })).shape, [0, 3]);
    const swapped = toGpuBuffer(device, counting('>i4', 3), { usage });
    same((await fromGpuBuffer(device, swapped, { dtype: 'int32' })).toArray(), [0, 1, 2]);
  },

  async 'a strided part is read, from a mappable buffer too'(device) {
    const shaping = { dtype: 'int16', shape: [2, 3], strides: [-20, 2], byteOffset: 2 * 47 };
    for (const usage of [readable(), GPUBufferUsage.MAP_READ]) {
      const buffer = toGpuBuffer(device, counting('int16', 64), { usage });
      for (const _ of ['once', 'again']) {
        same((await fromGpuBuffer(device, buffer, shaping)).toArray(), [
          [47, 49, 51],
          [27, 29, 31],
        ]);
      }
    }
  },

  async 'a read sees the buffer as it was at the call'(device) {
    const buffer = toGpuBuffer(device, Float32Array.of(3), { usage: readable() });
    const reading = fromGpuBuffer(device, buffer, { dtype: 'float32' });
    double(device, buffer);
    same((await reading).toArray(), [3]);
  },

  async 'textures lose the padding of their rows, and BGRA becomes RGBA'(device) {
    for (const [format, texels] of Object.entries({
      rgba8unorm: counting('uint8', 3, 70, 4),
      'rgba8unorm-srgb': counting('uint8', 2, 64, 4),
      r8snorm: counting('int8', 3, 5, 1),
      rg16float: counting('float16', 2, 3, 5, 2),
      rgba32uint: counting('uint32', 2, 17, 4),
      r32float: counting('float32', 1, 1, 1),
    })) {
      same(await fromGpuTexture(device, textureOf(device, format, texels)), texels);
    }
    const bgra = counting('uint8', 2, 3, 4);
    same(
      await fromGpuTexture(device, textureOf(device, 'bgra8unorm', bgra)),
      bgra.take([2, 1, 0, 3], { axis: 2 }),
    );
  },

  async 'what cannot be read is an error, and never zeros'(device) {
    const shaping = { dtype: 'uint8' };
    const made = (usage, size = 8) => device.createBuffer({ size, usage });
    const read =
      (buffer, how = shaping) =>
      () =>
        fromGpuBuffer(device, buffer, how);
    await refuses(read(made(GPUBufferUsage.STORAGE)), 'ERR_ARGUMENT', /usage COPY_SRC/);
    await refuses(read(made(readable()), { dtype: 'int32', shape: [3] }), 'ERR_BOUNDS', /outside/);
    await refuses(read(made(readable(), 6)), 'ERR_BOUNDS', /whole words/);
    await refuses(read(undefined), 'ERR_ARGUMENT', /takes a GPUBuffer/);
    const destroyed = made(readable());
    destroyed.destroy();
    await refuses(read(destroyed), 'ERR_DEVICE', /destroyed/);

    const texture = (format, usage, more) =>
      device.createTexture({ format, usage, size: [4, 4], ...more });
    const { COPY_SRC, RENDER_ATTACHMENT } = GPUTextureUsage;
    for (const [bad, code, message] of [
      [texture('rgba8unorm', RENDER_ATTACHMENT), 'ERR_ARGUMENT', /usage COPY_SRC/],
      [texture('rgb10a2unorm', COPY_SRC), 'ERR_DTYPE', /packed or compressed/],
      [
        texture('rgba8unorm', COPY_SRC | RENDER_ATTACHMENT, { sampleCount: 4 }),
        'ERR_DEVICE',
        /sample count/,
      ],
      [made(readable()), 'ERR_ARGUMENT', /takes a GPUTexture/],
    ]) {
      await refuses(() => fromGpuTexture(device, bad), code, message);
    }
  },

  async 'what cannot be sent is refused'(device) {
    const [usage, values] = [readable(), Float32Array.of(1, 2)];
    await refuses(() => toGpuBuffer(device, values), 'ERR_ARGUMENT', /usage takes flags/);
    await refuses(() => toGpuBuffer(undefined, values, { usage }), 'ERR_ARGUMENT', /a GPUDevice/);
    await refuses(
      () => toGpuBuffer(device, values, { usage, scale: [1, 2] }),
      'ERR_ARGUMENT',
      /axis/,
    );
    const huge = View.from(values).broadcastTo([device.limits.maxBufferSize, 2]);
    await refuses(() => toGpuBuffer(device, huge, { usage }), 'ERR_OVERFLOW', /maxBufferSize/);
  },
};
