/** Brings a GPU's bytes to where JavaScript can read them. */

import { StridedError } from '@strided/layout';

/** WebGPU's own numbers, whose names are not globals in Node. */
export const [MAP_READ, BUFFER_COPY_SRC, BUFFER_COPY_DST, TEXTURE_COPY_SRC] = [1, 4, 8, 1];

function failed(what: string, cause: { message: string }): StridedError {
  return new StridedError('ERR_DEVICE', `cannot read ${what}: ${cause.message.trim()}`, { cause });
}

/** Runs `read` on `size` bytes of a mappable buffer, which are valid only until it returns. */
export async function whileMapped<T>(
  what: string,
  buffer: GPUBuffer,
  offset: number,
  size: number,
  read: (bytes: ArrayBuffer) => T,
): Promise<T> {
  let bytes: ArrayBuffer;
  try {
    await buffer.mapAsync(MAP_READ, offset, size);
    bytes = buffer.getMappedRange(offset, size);
  } catch (cause) {
    throw failed(what, cause as Error);
  }
  try {
    return read(bytes);
  } finally {
    buffer.unmap();
  }
}

/** The same for what `copy` puts into a new buffer of `size` bytes. The copy is queued at once. */
export async function throughStaging<T>(
  what: string,
  device: GPUDevice,
  size: number,
  copy: (encoder: GPUCommandEncoder, staging: GPUBuffer) => void,
  read: (bytes: ArrayBuffer) => T,
): Promise<T> {
  // A copy that WebGPU refuses throws nothing, and would leave zeros to be read.
  const filters: GPUErrorFilter[] = ['out-of-memory', 'validation'];
  let staging: GPUBuffer | undefined;
  let errors: Promise<GPUError | null>[];
  try {
    for (const filter of filters) device.pushErrorScope(filter);
    try {
      staging = device.createBuffer({ size, usage: MAP_READ | BUFFER_COPY_DST });
      const encoder = device.createCommandEncoder();
      copy(encoder, staging);
      device.queue.submit([encoder.finish()]);
    } finally {
      errors = filters.map(() => device.popErrorScope().catch((error) => error));
    }
    const error = (await Promise.all(errors)).findLast((each) => each !== null);
    if (error) throw failed(what, error);
    return await whileMapped(what, staging, 0, size, read);
  } finally {
    staging?.destroy();
  }
}
