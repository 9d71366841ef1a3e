/** A resize without the addon. The kernels cannot address a typed array, so rows are copied in and out. */

import {
  type CopySettings,
  copyApart,
  destinationOf,
  finish,
  keptApart,
  type Operand,
  type Side,
  sideOf,
  type Work,
  within,
} from '@strided/buffer/internal/backend';
import { Areas, type Workspace } from '../javascript/workspace.js';
import { BAND_PIXELS, type Piece } from './pieces.js';
import { partOf, type Table } from './weights.js';

/** A turn reads about this many pixels, and writes at most this many. */
const [READ_PIXELS, WRITTEN_PIXELS] = [2 ** 20, 2 ** 16];

/** The source is copied in this many bytes at a time, which stay in the cache. */
const STAGED_BYTES = 2 ** 16;

/** Rows of a piece. A turn keeps nothing for the next, since another job may run between them. */
interface Turn {
  dst: Side;
  src: Side;
  down: Table;
  across: Table;
  isDownFirst: boolean;
  settings: CopySettings;
}

function transposed(side: Side): Side {
  const swapped = ([a, b, c]: readonly number[]): number[] => [b, a, c];
  return { ...side, shape: swapped(side.shape), strides: swapped(side.strides) };
}

/** The source's positions that a table's windows cover, which may pass its last. */
function spanOf({ starts, taps }: Table): [first: number, count: number] {
  return [starts[0], starts[starts.length - 1] + taps - starts[0]];
}

/** The bytes from one pixel to the next if rows can be copied as they are, and otherwise 0. */
function packedStep({ shape: [, , channels], strides: [, step, channelStep] }: Side): number {
  if (channels === 1) return step === 1 ? 1 : 0;
  return channelStep === 1 && step >= channels && step <= 4 ? step : 0;
}

/** Copies `count` rows of the span that the columns cover, as far as the source has them. */
function stage(
  space: Workspace,
  to: number,
  pitch: number,
  { src, across }: Turn,
  top: number,
  count: number,
): void {
  const [[left, span], [height, width, channels]] = [spanOf(across), src.shape];
  const shape = [Math.min(count, height - top), Math.min(span, width - left), channels];
  const [step, rows] = [packedStep(src), within(src, { start: [top, left, 0], shape })];
  const run = [shape[0], (shape[1] - 1) * step + channels, 1];
  const from = step > 0 ? { ...rows, shape: run, strides: [src.strides[0], 1, 1] } : rows;
  finish(copyApart(space.rowsAt(to, from.shape, pitch), from, {}));
}

function mix(turn: Turn): void {
  const { dst, src, down, across, isDownFirst } = turn;
  const [height, width, channels] = dst.shape;
  const [[top, rows], [left, span]] = [spanOf(down), spanOf(across)];
  const step = packedStep(src) || channels;
  // The pass across reads and writes a vector past a row's end.
  const [spanPitch, pitch] = [span * step + 16, width * channels + 16];
  const group = Math.max(2 * Math.floor(STAGED_BYTES / spanPitch / 2), 2);
  const areas = new Areas();
  const [columns, starts] = [areas.add(28), areas.add(4 * width)];
  const [weights, downWeights] = [
    areas.add(across.weights.byteLength),
    areas.add(down.weights.byteLength),
  ];
  const [staged, band] = [
    areas.add(group * spanPitch),
    areas.add(rows * (isDownFirst ? spanPitch : pitch)),
  ];
  const finished = areas.add(height * pitch);
  const space = areas.workspace();
  const { kernels, int32, int16 } = space;
  int32.set([starts, weights, across.taps, width, channels, step, 0], columns / 4);
  for (let x = 0; x < width; x++) int32[starts / 4 + x] = across.starts[x] - left;
  int16.set(across.weights, weights / 2);
  int16.set(down.weights, downWeights / 2);
  const mixRow = (to: number, y: number, bandPitch: number): void => {
    const from = band + (down.starts[y] - top) * bandPitch;
    kernels.down(to, from, bandPitch, bandPitch - 16, downWeights + 4 * down.taps * y, down.taps);
  };
  if (isDownFirst) {
    stage(space, band, spanPitch, turn, top, rows);
    for (let first = 0; first < height; first += group) {
      const count = Math.min(group, height - first);
      for (let row = 0; row < count; row++)
        mixRow(staged + row * spanPitch, first + row, spanPitch);
      kernels.across(finished + first * pitch, pitch, staged, spanPitch, count, columns);
    }
  } else {
    const present = Math.min(rows, src.shape[0] - top);
    for (let first = 0; first < present; first += group) {
      const count = Math.min(group, present - first);
      stage(space, staged, spanPitch, turn, top + first, count);
      kernels.across(band + first * pitch, pitch, staged, spanPitch, count, columns);
    }
    for (let y = 0; y < height; y++) mixRow(finished + y * pitch, y, pitch);
  }
  finish(copyApart(dst, space.rowsAt(finished, dst.shape, pitch), turn.settings));
}

function pick({ dst, src, down, across, settings }: Turn): void {
  const [[, width, channels], [stride, step, channelStep]] = [dst.shape, src.strides];
  const areas = new Areas();
  const finished = areas.add(down.starts.length * width * channels);
  const space = areas.workspace();
  const [to, from, columns] = [space.bytes, src.memory.bytes, across.starts];
  let at = finished;
  for (const y of down.starts) {
    for (let x = 0; x < width; x++) {
      const pixel = src.offset + y * stride + columns[x] * step;
      for (let channel = 0; channel < channels; channel++)
        to[at++] = from[pixel + channel * channelStep];
    }
  }
  finish(copyApart(dst, space.rowsAt(finished, dst.shape, width * channels), settings));
}

function* resizePiece(whole: Turn): Work {
  const { dst, down, across, isDownFirst } = whole;
  const [[height, width, channels], [, span]] = [dst.shape, spanOf(across)];
  const fitting = Math.min(
    BAND_PIXELS / (isDownFirst ? span : width),
    Math.max(READ_PIXELS / span, 4 * down.taps),
  );
  for (let first = 0, end = 1; first < height; first = end++) {
    const last = Math.min(height, first + WRITTEN_PIXELS / width);
    while (end < last && down.starts[end] + down.taps - down.starts[first] <= fitting) end++;
    const rows = within(dst, { start: [first, 0, 0], shape: [end - first, width, channels] });
    (down.taps === 0 ? pick : mix)({ ...whole, dst: rows, down: partOf(down, first, end) });
    yield;
  }
}

function* resizeAll(
  batch: Side,
  pictures: Side[],
  pieces: readonly Piece[],
  settings: CopySettings,
): Work {
  const apart: Side[] = [];
  for (const picture of pictures) apart.push(yield* keptApart(picture, batch));
  for (const { picture, start, shape, isTransposed, isDownFirst, tables } of pieces) {
    const box = within(batch, { start: [...start, 0], shape: [...shape, batch.shape[3]] });
    const sides = [{ ...box, strides: box.strides.slice(1) }, apart[picture]];
    const [dst, src] = isTransposed ? sides.map(transposed) : sides;
    if (tables === undefined) yield* copyApart(dst, src, settings);
    else
      yield* resizePiece({ dst, src, down: tables[0], across: tables[1], isDownFirst, settings });
  }
}

/** The work of a resize job. */
export function resizeWork(
  dst: Operand,
  pictures: readonly Operand[],
  pieces: readonly Piece[],
  { conversion }: CopySettings,
): Work {
  const settings = { conversion: conversion && { ...conversion, axis: 2 } };
  return resizeAll(destinationOf(dst), pictures.map(sideOf), pieces, settings);
}
