/** Turns quantised blocks into float32, with the addon or without it. */

import { regionOf } from '@strided/buffer/internal/api';
import { type Job, sideOf } from '@strided/buffer/internal/backend';
import { JobStep, type Region } from '@strided/buffer/internal/transfer';
import { StridedError } from '@strided/layout';
import type { Decoder } from '../format.js';
import { DEQUANTISE } from '../generated/job.js';
import { UNPACKERS, Unpacking } from './blocks.js';
import type { Quantisation } from './types.js';

/** The values that JavaScript unpacks between two looks at the clock. */
const VALUES_AT_A_TIME = 2 ** 16;

function jobOf(type: Quantisation, dst: Region, src: Region): Job<Region> {
  return {
    type: DEQUANTISE,
    dst,
    sources: [src],
    encode(list) {
      list.operand(dst);
      list.operand(src);
      list.number(type.number);
    },
    *work() {
      const [to, from] = [sideOf(dst), sideOf(src)];
      const unpacking = new Unpacking(to.memory.data, to.offset, from.memory.bytes);
      const unpack = UNPACKERS[type.name];
      for (let block = 0; block < src.layout.volume; block++) {
        unpacking.start = from.offset + block * type.bytes;
        unpack(unpacking);
        if (((block + 1) * type.values) % VALUES_AT_A_TIME === 0) yield;
      }
    },
  };
}

/** It throws for a type that is only given as blocks. `what` names the tensor. */
export function decoderOf(what: string, type: Quantisation, isLittleEndian: boolean): Decoder {
  if (!isLittleEndian || !(type.name in UNPACKERS)) {
    throw new StridedError(
      'ERR_DTYPE',
      `${what} has ${isLittleEndian ? '' : 'big-endian '}${type.name} blocks, which cannot be turned into values; get() it with no dtype, for the blocks themselves`,
    );
  }
  return {
    values: type.values,
    *decode(values, blocks) {
      yield new JobStep(jobOf(type, regionOf(values), regionOf(blocks)));
    },
  };
}
