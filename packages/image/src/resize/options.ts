/** Reads the options of a resize, each once. */

import {
  checkedOptions,
  describe,
  isObject,
  optionNames,
  StridedError,
} from '@strided/layout/internal';
import {
  choiceOf,
  isWithin,
  lengthOf,
  type Pair,
  pairOf,
  refuse,
  shortListOf,
} from '../arguments.js';
import type { Filter, ResizeOptions } from './types.js';

/** One of the two is given, or both are. */
export interface Edges {
  shortestEdge?: number;
  longestEdge?: number;
}

/** Options that have passed every check that needs no picture. */
export interface Settings extends Pick<ResizeOptions, 'dtype' | 'out' | 'memoryResource'> {
  size: Pair | Edges | 'same';
  contains: boolean;
  filter: Filter;
  crop: Pair | undefined;
  /** These three have one entry, or one for each channel. */
  background: number[];
  mean: number[] | undefined;
  std: number[] | undefined;
  hasChannelsFirst: boolean;
}

const OPTIONS = /* @__PURE__ */ optionNames<ResizeOptions>({
  size: true,
  fit: true,
  filter: true,
  crop: true,
  background: true,
  mean: true,
  std: true,
  channels: true,
  dtype: true,
  out: true,
  memoryResource: true,
});

const EDGES = /* @__PURE__ */ optionNames<Edges>({ shortestEdge: true, longestEdge: true });

const FILTERS = ['nearest', 'box', 'bilinear', 'bicubic', 'lanczos'] as const;

function sizeOf(size: unknown): Settings['size'] {
  if (size === 'same') return size;
  if (Array.isArray(size) || ArrayBuffer.isView(size)) return pairOf('size', size);
  const edges = isObject(size) ? (size as Edges) : {};
  if (edges.shortestEdge === undefined && edges.longestEdge === undefined)
    refuse('size', "[height, width], { shortestEdge }, { longestEdge } or 'same'", size);
  const { shortestEdge, longestEdge } = checkedOptions(edges, EDGES, 'keys of size');
  return {
    shortestEdge: shortestEdge === undefined ? undefined : lengthOf('shortestEdge', shortestEdge),
    longestEdge: longestEdge === undefined ? undefined : lengthOf('longestEdge', longestEdge),
  };
}

function numbersOf(
  name: string,
  value: unknown,
  kind: string,
  isValid: (entry: unknown) => boolean,
): number[] {
  const list = typeof value === 'number' ? [value] : shortListOf(value);
  if (list?.every(isValid)) return list as number[];
  return refuse(name, `${kind}, or a list with one for each channel`, value);
}

const isByte = (entry: unknown): boolean => isWithin(entry, 0, 255);
const isDivisor = (entry: unknown): boolean => Number.isFinite(entry) && entry !== 0;

/** Throws `ERR_ARGUMENT` for the first option that is wrong. */
export function settingsOf(options: ResizeOptions | undefined): Settings {
  const given = checkedOptions(options, OPTIONS);
  const { size, fit = 'fill', filter = 'bilinear', crop, background = 0 } = given;
  const { mean, std, channels = 'last', dtype, out, memoryResource } = given;
  return {
    size: sizeOf(size),
    contains: choiceOf('fit', fit, ['fill', 'contain']) === 'contain',
    filter: choiceOf('filter', filter, FILTERS),
    crop: crop === undefined ? undefined : pairOf('crop', crop),
    background: numbersOf('background', background, 'an integer from 0 to 255', isByte),
    mean: mean === undefined ? mean : numbersOf('mean', mean, 'a finite number', Number.isFinite),
    std: std === undefined ? std : numbersOf('std', std, 'a finite number other than 0', isDivisor),
    hasChannelsFirst: choiceOf('channels', channels, ['last', 'first']) === 'first',
    dtype,
    out,
    memoryResource,
  };
}

/** One entry of an option for each channel. */
export function perChannel(name: string, list: number[], channels: number): number[] {
  if (list.length === channels) return list;
  if (list.length === 1) return Array(channels).fill(list[0]);
  const remedy =
    channels === 4 ? "; picture.sliced(':, :, :3') drops the alpha without a copy" : '';
  throw new StridedError(
    'ERR_ARGUMENT',
    `${name} is ${describe(list)}, but the picture has ${channels} channels${remedy}`,
  );
}
