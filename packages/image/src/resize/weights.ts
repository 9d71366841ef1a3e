/**
 * The weights of a resize along one axis. Every back end gets them from here. The order of the
 * floating-point operations decides how they round, and so whether the result equals Pillow's.
 */

import type { Filter } from './types.js';

/** The bits of fraction in a weight. */
const FRACTION = 22;

/** Positions `first` to `first + count` of an axis that goes from `from` pixels to `to`. */
export interface Axis {
  from: number;
  to: number;
  first: number;
  count: number;
}

/** How each position is made, as `crates/copy/src/picture` reads it. */
export interface Table {
  /** The first position of the source that each reads. */
  starts: Uint32Array;
  /** For each, the low 16 bits of its weights, as signed numbers, and then what is left of them. */
  weights: Int16Array;
  /** The weights of each. With none, the start is picked. */
  taps: number;
}

function cubic(signed: number): number {
  const x = Math.abs(signed);
  if (x < 1) return (1.5 * x - 2.5) * x * x + 1;
  return x < 2 ? (((x - 5) * x + 8) * x - 4) * -0.5 : 0;
}

const sinc = (x: number): number => (x === 0 ? 1 : Math.sin(x * Math.PI) / (x * Math.PI));

/** Each filter's radius, in pixels of the coarser picture, and its curve. */
const CURVES: Record<Exclude<Filter, 'nearest'>, [number, (x: number) => number]> = {
  box: [0.5, (x) => (x > -0.5 && x <= 0.5 ? 1 : 0)],
  bilinear: [1, (x) => Math.max(1 - Math.abs(x), 0)],
  bicubic: [2, cubic],
  lanczos: [3, (x) => (x >= -3 && x < 3 ? sinc(x) * sinc(x / 3) : 0)],
};

/** No position has more weights, before they are padded. */
export function mostTaps(filter: Filter, { from, to }: Axis): number {
  if (filter === 'nearest' || from === to) return 1;
  return Math.min(Math.floor(2 * CURVES[filter][0] * Math.max(from / to, 1)) + 2, from);
}

/** The centres are summed step by step from the first, so their rounding errors add up. */
function nearestTable({ from, to, first, count }: Axis): Table {
  const [starts, step] = [new Uint32Array(count), from / to];
  for (let at = 0, centre = step / 2; at < first + count; at++, centre += step)
    if (at >= first) starts[at - first] = Math.min(centre, from - 1);
  return { starts, weights: new Int16Array(0), taps: 0 };
}

function emptyTable(count: number, least: number, unit: number): Table {
  const taps = Math.ceil(least / unit) * unit;
  return { starts: new Uint32Array(count), weights: new Int16Array(2 * taps * count), taps };
}

function setWeight({ weights, taps }: Table, position: number, tap: number, weight: number): void {
  const at = 2 * taps * position + tap;
  weights[at] = weight;
  weights[at + taps] = (weight - weights[at]) >> 16;
}

function identityTable({ first, count }: Axis, unit: number): Table {
  const table = emptyTable(count, 1, unit);
  for (let at = 0; at < count; at++) {
    table.starts[at] = first + at;
    setWeight(table, at, 0, 2 ** FRACTION);
  }
  return table;
}

function curveTable(filter: keyof typeof CURVES, axis: Axis, unit: number): Table {
  const [{ from, to, first, count }, [radius, curve]] = [axis, CURVES[filter]];
  const step = from / to;
  const [reach, narrowing] = [radius * Math.max(step, 1), 1 / Math.max(step, 1)];
  const centreOf = (at: number): number => (first + at + 0.5) * step;
  const startOf = (at: number): number => Math.max(Math.trunc(centreOf(at) - reach + 0.5), 0);
  const endOf = (at: number): number => Math.min(Math.trunc(centreOf(at) + reach + 0.5), from);
  let longest = 1;
  for (let at = 0; at < count; at++) longest = Math.max(longest, endOf(at) - startOf(at));
  const [table, values] = [emptyTable(count, longest, unit), new Float64Array(longest)];
  for (let at = 0; at < count; at++) {
    const start = startOf(at);
    const length = endOf(at) - start;
    let sum = 0;
    for (let tap = 0; tap < length; tap++) {
      values[tap] = curve((start + tap - centreOf(at) + 0.5) * narrowing);
      sum += values[tap];
    }
    table.starts[at] = start;
    for (let tap = 0; tap < length; tap++) {
      const weight = (values[tap] / (sum || 1)) * 2 ** FRACTION;
      setWeight(table, at, tap, Math.trunc(weight + (weight < 0 ? -0.5 : 0.5)));
    }
  }
  return table;
}

/** A video's frames have one size, and its tables take a good part of a small resize's time. */
const recent = new Map<string, Table>();
const [MOST_RECENT, LARGEST_RECENT] = [16, 2 ** 17];

/** The table of an axis, whose taps are a multiple of `unit`. It must not be changed. */
export function tableOf(filter: Filter, axis: Axis, unit: number): Table {
  const key = `${filter} ${axis.from} ${axis.to} ${axis.first} ${axis.count} ${unit}`;
  let table = recent.get(key);
  if (table !== undefined) return table;
  if (filter === 'nearest') table = nearestTable(axis);
  else table = axis.from === axis.to ? identityTable(axis, unit) : curveTable(filter, axis, unit);
  if (table.starts.byteLength + table.weights.byteLength <= LARGEST_RECENT) {
    if (recent.size === MOST_RECENT) recent.clear();
    recent.set(key, table);
  }
  return table;
}

/** Some of a table's positions. */
export function partOf({ starts, weights, taps }: Table, first: number, end: number): Table {
  const part = weights.subarray(2 * taps * first, 2 * taps * end);
  return { starts: starts.subarray(first, end), weights: part, taps };
}
