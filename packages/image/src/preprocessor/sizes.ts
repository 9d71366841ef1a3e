/** The resize, the crop and the padding that a config asks for. */

import { isObject } from '@strided/layout/internal';
import { lengthOf, type Pair, pairOf, refuse } from '../arguments.js';
import type { PictureSize, ResizeOptions } from '../resize/types.js';
import { factorOf, flagOf, unsupported } from './config.js';
import type { Config, Processor } from './processors.js';

type Sizes = Pick<ResizeOptions, 'size' | 'crop'>;

/** From this size up, ConvNeXt's processor stretches to a square and does not crop. */
const CONVNEXT_STRETCHES_FROM = 384;

/** The keys of a size that have values, such as `'height width'`. */
function formOf(size: unknown): string {
  if (!isObject(size)) return '';
  const keys = Object.keys(size).filter((key) => size[key] != null);
  return keys.sort().join(' ');
}

/** A height and a width, in any of the three ways that files give them. */
function frameOf(config: Config, key: string): Pair {
  const [name, value] = [`the config's ${key}`, config[key]];
  if (typeof value === 'number') return [lengthOf(name, value), value];
  if (Array.isArray(value)) return pairOf(name, value);
  if (!isObject(value)) refuse(name, 'a number or { height, width }', value);
  if (formOf(value) !== 'height width') unsupported(key, value, 'give { height, width }');
  const { height, width } = value as Config;
  return pairOf(name, [height, width]);
}

function edgesOf(shortest: unknown, longest: unknown, longestKey: string): PictureSize {
  const shortestEdge = lengthOf("the config's size", shortest);
  if (longest == null) return { shortestEdge };
  return { shortestEdge, longestEdge: lengthOf(`the config's ${longestKey}`, longest) };
}

function sizeOf(config: Config, { defaults }: Processor): PictureSize {
  const { size } = config;
  if (typeof size === 'number') {
    // The classes that have a max_size take no notice of default_to_square.
    const isEdge = 'max_size' in defaults || !flagOf(config, 'default_to_square');
    if (isEdge) return edgesOf(size, config.max_size, 'max_size');
  }
  const form = formOf(size);
  if (!isObject(size) || Array.isArray(size) || form === 'height width')
    return frameOf(config, 'size');
  if (form === 'shortest_edge' || form === 'longest_edge shortest_edge')
    return edgesOf(size.shortest_edge, size.longest_edge, 'longest_edge');
  const known = '{ height, width }, or { shortest_edge } with or without longest_edge';
  return unsupported('size', size, `give ${known}`);
}

/** ConvNeXt's `size` is that of its result, of which `crop_pct` gives the share of the picture. */
function convNextSizes(config: Config, size: PictureSize): Sizes {
  const side = (size as { shortestEdge?: number }).shortestEdge;
  if (side === undefined)
    unsupported('size', config.size, 'give a number or { shortest_edge } for ConvNeXt');
  if (side >= CONVNEXT_STRETCHES_FROM) return { size: [side, side] };
  const edge = Math.trunc(side / factorOf(config, 'crop_pct'));
  const shortestEdge = lengthOf("the config's size / crop_pct", edge);
  return { size: { shortestEdge }, crop: [side, side] };
}

function resizeStep(config: Config, processor: Processor): Sizes {
  if (!flagOf(config, 'do_resize')) return { size: 'same' };
  if (flagOf(config, 'use_square_size'))
    unsupported('use_square_size', true, 'leave it out, and give size as { height, width }');
  const size = sizeOf(config, processor);
  if (processor.needsBothEdges && formOf(size) === 'shortestEdge')
    unsupported('size', config.size, 'give this processor a shortest_edge and a longest_edge');
  return 'crop_pct' in processor.defaults ? convNextSizes(config, size) : { size };
}

/** With no `pad_size`, padding only evens out a batch, and leaves a picture by itself as it is. */
function checkNoPadding(config: Config, { size, crop }: Sizes): void {
  const pads = flagOf(config, 'do_pad') || flagOf(config, 'pad_and_return_pixel_mask');
  if (!pads || config.pad_size == null) return;
  if (String(frameOf(config, 'pad_size')) === String(crop ?? size)) return;
  const reason =
    'resize does not pad with zeros after normalising; leave it out, and write each picture into ' +
    'the corner of zeros() with out';
  unsupported('pad_size', config.pad_size, reason);
}

/** The `size` and `crop` of a config that has its processor's defaults filled in. */
export function sizesOf(config: Config, processor: Processor): Sizes {
  const sizes = resizeStep(config, processor);
  if (flagOf(config, 'do_center_crop') && !processor.skipsCrop) {
    const crop = frameOf(config, 'crop_size');
    if (sizes.crop !== undefined && String(sizes.crop) !== String(crop)) {
      const reason = "it would follow crop_pct's crop, and resize crops once; leave it out";
      unsupported('do_center_crop', true, reason);
    }
    sizes.crop = crop;
  }
  checkNoPadding(config, sizes);
  return sizes;
}
