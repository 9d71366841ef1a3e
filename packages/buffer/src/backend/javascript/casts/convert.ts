/** Copies that change the type of the elements. Each tile is gathered, converted and written out. */

import type { Conversion, Factors, Work } from '../../contract.js';
import { Memory } from '../memory.js';
import { move } from '../move.js';
import { type Axis, countOf, type Plan, tilesOf } from '../plan.js';
import type { Side } from '../side.js';
import { chainOf } from './chain.js';
import { CHUNK_ITEMS, type Chunk, chunks, type Step, type Terms } from './chunk.js';
import { lookUp, MOST_TABLES } from './tables.js';

/** A table is worth making for this many values. */
const VALUES_A_TABLE = 2048;

/** Runs a chain on the values in the first chunk, and gives the chunk that has the result. */
function run(chain: readonly Step[], count: number, terms: Terms): Chunk {
  let [from, to] = chunks();
  for (const step of chain) {
    step(to, from, count, terms);
    [from, to] = [to, from];
  }
  return from;
}

/** The copy between a tile's own steps on one `side`, and a chunk, in which it lies dense. */
function packing(tile: Plan, side: 'dst' | 'src' | 'term', size: number): Plan {
  const unit = side === 'term' ? size : 1;
  const axes: Axis[] = [];
  let dense = size;
  for (const axis of tile.axes) {
    const { extent } = axis;
    const [dst, src] = side === 'dst' ? [axis.dst, dense] : [dense, axis[side] * unit];
    const last = axes.at(-1);
    if (last !== undefined && dst === last.extent * last.dst && src === last.extent * last.src)
      axes[axes.length - 1] = { ...last, extent: last.extent * extent };
    else axes.push({ extent, dst, src, term: 0 });
    dense *= extent;
  }
  const [dst, src] = side === 'dst' ? [tile.dst, 0] : [0, tile[side] * unit];
  return { dst, src, term: 0, axes };
}

/** The scales and the biases, each with `count` entries. */
type Lists = readonly [scales: Memory, biases: Memory];

function listsOf({ scale, bias }: Conversion, count: number): Lists {
  const spread = (list: Factors): Memory =>
    new Memory(
      list.length === count ? Float64Array.from(list) : new Float64Array(count).fill(list[0]),
    );
  return [spread(scale), spread(bias)];
}

function termsOf(tile: Plan, lists: Lists): Terms {
  const [, , scales, biases] = chunks();
  const varies = tile.axes.some(({ extent, term }) => extent > 1 && term !== 0);
  if (varies) {
    const plan = packing(tile, 'term', 8);
    move(scales.memory, lists[0], plan, 8);
    move(biases.memory, lists[1], plan, 8);
  } else {
    scales.float64[0] = lists[0].data.getFloat64(8 * tile.term, true);
    biases.float64[0] = lists[1].data.getFloat64(8 * tile.term, true);
  }
  return { scales: scales.float64, biases: biases.float64, step: Number(varies) };
}

/** What each byte becomes with each of the terms, as the bits of a value of `size` bytes. */
function tablesOf(chain: readonly Step[], lists: Lists, count: number, size: number): Int32Array {
  const tables = new Int32Array(256 * count);
  for (let term = 0; term < count; term++) {
    const { uint8 } = chunks()[0];
    for (let byte = 0; byte < 256; byte++) uint8[byte] = byte;
    const result = run(chain, 256, termsOf({ dst: 0, src: 0, term, axes: [] }, lists));
    const values = size === 4 ? result.int32 : size === 2 ? result.uint16 : result.uint8;
    tables.set(values.subarray(0, 256), 256 * term);
  }
  return tables;
}

/** Runs the plan of a conversion between sides that share no byte. */
export function* convert(dst: Side, src: Side, plan: Plan, conversion: Conversion): Work {
  const chain = chainOf(conversion);
  const count = Math.max(conversion.scale.length, conversion.bias.length, 1);
  const lists = listsOf(conversion, count);
  const hasTables = src.itemsize === 1 && dst.itemsize <= 4 && count <= MOST_TABLES;
  // One step over a dense run is quicker than looking up.
  const isSimple = chain.length === 1 && plan.axes.length === 1 && plan.axes[0].src === 1;
  if (hasTables && !isSimple && countOf(plan) >= count * VALUES_A_TABLE) {
    yield* lookUp(dst, src, plan, tablesOf(chain, lists, count, dst.itemsize));
    return;
  }
  for (const tile of tilesOf(plan, CHUNK_ITEMS)) {
    move(chunks()[0].memory, src.memory, packing(tile, 'src', src.itemsize), src.itemsize);
    const result = run(chain, countOf(tile), termsOf(tile, lists));
    move(dst.memory, result.memory, packing(tile, 'dst', dst.itemsize), dst.itemsize);
    yield;
  }
}
