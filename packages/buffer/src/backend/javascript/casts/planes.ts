/** Pixels of three bytes to planes of words, by tables: how most models take a picture. */

import type { Work } from '../../contract.js';
import { eachPosition, type Plan, partOf, rowOf, tilesOf } from '../plan.js';
import type { Side } from '../side.js';

const TILE_PIXELS = 2 ** 15;

/** The loop's tables are constants of its closure, which spares it their bounds checks. */
function newLoop() {
  const A = new Int32Array(256);
  const B = new Int32Array(256);
  const C = new Int32Array(256);

  /** Groups of four pixels, each read as a word. `| 0` spares the checks for overflow. */
  function groups(
    dst: Int32Array,
    a: number,
    plane: number,
    src: DataView,
    from: number,
    step: number,
    count: number,
  ): void {
    for (let b = (a + plane) | 0, c = (b + plane) | 0, left = count; left > 0; left--) {
      const w = src.getInt32(from, true);
      const x = src.getInt32((from + step) | 0, true);
      from = (from + step + step) | 0;
      const y = src.getInt32(from, true);
      const z = src.getInt32((from + step) | 0, true);
      from = (from + step + step) | 0;
      dst[a] = A[w & 255];
      dst[(a + 1) | 0] = A[x & 255];
      dst[(a + 2) | 0] = A[y & 255];
      dst[(a + 3) | 0] = A[z & 255];
      dst[b] = B[(w >> 8) & 255];
      dst[(b + 1) | 0] = B[(x >> 8) & 255];
      dst[(b + 2) | 0] = B[(y >> 8) & 255];
      dst[(b + 3) | 0] = B[(z >> 8) & 255];
      dst[c] = C[(w >> 16) & 255];
      dst[(c + 1) | 0] = C[(x >> 16) & 255];
      dst[(c + 2) | 0] = C[(y >> 16) & 255];
      dst[(c + 3) | 0] = C[(z >> 16) & 255];
      a = (a + 4) | 0;
      b = (b + 4) | 0;
      c = (c + 4) | 0;
    }
  }

  function single(dst: Int32Array, to: number, plane: number, src: DataView, from: number): void {
    dst[to] = A[src.getUint8(from)];
    dst[to + plane] = B[src.getUint8(from + 1)];
    dst[to + 2 * plane] = C[src.getUint8(from + 2)];
  }

  /** The pixels at the ends go singly, since a word there could reach past the memory. */
  function row(
    dst: Int32Array,
    to: number,
    plane: number,
    src: DataView,
    from: number,
    step: number,
    count: number,
  ): void {
    const whole = Math.max(count - 2, 0) >> 2;
    single(dst, to, plane, src, from);
    groups(dst, to + 1, plane, src, from + step, step, whole);
    for (let at = 1 + 4 * whole; at < count; at++)
      single(dst, to + at, plane, src, from + at * step);
  }

  return { tables: [A, B, C], row };
}

let loop: ReturnType<typeof newLoop> | undefined;

/** The axis of a plan's three packed channels, if {@link toPlanes} can run it; else -1. */
export function channelsOf(dst: Side, src: Side, { axes, dst: start }: Plan): number {
  const { bytes, size } = dst.memory;
  const offsets = [bytes.byteOffset, start, ...axes.map((axis) => axis.dst)];
  const hasWords = dst.itemsize === 4 && offsets.every((offset) => offset % 4 === 0);
  const hasRows = axes[0].dst === 4 && axes[0].extent >= 16 && axes[0].src !== 0;
  if (!hasWords || !hasRows || Math.max(size, src.memory.size) >= 2 ** 31) return -1;
  const at = axes.findIndex(({ extent, src: step }) => extent === 3 && Math.abs(step) === 1);
  return axes.every(({ term }, other) => term === 0 || other === at) ? at : -1;
}

/** Runs such a plan. `tables` has 256 values for each of its terms. */
export function* toPlanes(dst: Side, src: Side, plan: Plan, at: number, tables: Int32Array): Work {
  const { toStep, step } = rowOf(plan.axes[at]);
  const lowest = partOf(plan, at, step < 0 ? 2 : 0, 1);
  const { bytes, size } = dst.memory;
  const words = new Int32Array(bytes.buffer, bytes.byteOffset, size >> 2);
  const plane = (step * toStep) >> 2;
  loop ??= newLoop();
  const { tables: own, row } = loop;
  for (const tile of tilesOf(lowest, TILE_PIXELS)) {
    for (const [each, table] of own.entries()) {
      const start = 256 * (lowest.term + each * step * plan.axes[at].term);
      table.set(tables.subarray(start, start + 256));
    }
    const pixels = rowOf(tile.axes[0]);
    eachPosition(tile.axes.slice(1), tile.dst, tile.src, (to, from) =>
      row(words, to >> 2, plane, src.memory.data, from, pixels.step, pixels.count),
    );
    yield;
  }
}
