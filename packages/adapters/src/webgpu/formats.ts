import { StridedError } from '@strided/layout';

/** One texel of a format. */
export interface Texel {
  dtype: string;
  channels: number;
}

const OTHERS: Partial<Record<GPUTextureFormat, Texel>> = {
  stencil8: { dtype: 'uint8', channels: 1 },
  depth16unorm: { dtype: 'uint16', channels: 1 },
  depth32float: { dtype: 'float32', channels: 1 },
};

const KINDS: Record<string, string> = {
  unorm: 'uint',
  uint: 'uint',
  snorm: 'int',
  sint: 'int',
  float: 'float',
};

/** The stored numbers of a format whose channels are whole bytes, and all alike. */
export function texelOf(format: GPUTextureFormat): Texel {
  const named = /^(r|rg|rgba|bgra)(8|16|32)([a-z]+)(-srgb)?$/.exec(format);
  const texel = named
    ? { dtype: KINDS[named[3]] + named[2], channels: named[1].length }
    : OTHERS[format];
  if (texel !== undefined) return texel;
  throw new StridedError(
    'ERR_DTYPE',
    `the texels of ${format} are packed or compressed, and have no strided form; render the ` +
      'texture to a format such as rgba8unorm or rgba16float',
  );
}
