/** Cuts a result into pieces: strips of each picture, narrow enough to stay in the cache, and padding. */

import type { Region } from '@strided/buffer/internal/transfer';
import type { Pair } from '../arguments.js';
import { regionOfArray, withAxes } from '../operands.js';
import type { Geometry } from './placement.js';
import type { Filter } from './types.js';
import { type Axis, mostTaps, partOf, type Table, tableOf } from './weights.js';

/** A box of the batch, and how it is made. `crates/runtime/src/picture` says what each field means. */
export interface Piece {
  picture: number;
  start: [slot: number, top: number, left: number];
  shape: Pair;
  isTransposed: boolean;
  isDownFirst: boolean;
  tables: [rows: Table, columns: Table] | undefined;
}

/** The pixels of the rows that a thread keeps between the two passes. */
export const BAND_PIXELS = 2 ** 18;

/** The most columns of a strip, in the result and in the source. */
const [WIDEST_STRIP, WIDEST_SPAN] = [2 ** 12, 2 ** 14];

/** The rows of a band, as `crates/copy/src/picture/band.rs` sizes it. */
const bandRows = (taps: number): number => taps + 8 + Math.min(4 * taps, 256);

/** Pillow's choice, which shows in the result because each pass rounds to bytes. */
function goesDownFirst([rows, columns]: Axis[]): boolean {
  const shrink = rows.from - rows.to;
  return shrink > 0 && shrink > 2 * (columns.from - columns.to);
}

function stripWidth([down, across]: Table[], { from, to }: Axis, isDownFirst: boolean): number {
  const room = BAND_PIXELS / bandRows(down.taps);
  const span = Math.min(WIDEST_SPAN, isDownFirst ? room : Infinity);
  const width = Math.min(WIDEST_STRIP, room, ((span - across.taps) * to) / from);
  return Math.max(Math.floor(width), 1);
}

/** The sources and the pieces of one job. */
export class Pieces {
  readonly pictures: Region[] = [];
  readonly list: Piece[] = [];
  readonly #filter: Filter;
  readonly #background: number[];
  #backgroundRow: Region | undefined;

  /** `background` has a byte for each channel. */
  constructor(filter: Filter, background: number[]) {
    this.#filter = filter;
    this.#background = background;
  }

  /** Fills one slot of the batch from a picture that has rows, columns and channels. */
  add(slot: number, picture: Region, { resized, offset, size }: Geometry): void {
    const [top, left] = offset.map((each) => Math.max(each, 0));
    const axes = [top, left].map((start, axis): Axis => {
      const [from, to, first] = [picture.layout.shape[axis], resized[axis], start - offset[axis]];
      return { from, to, first, count: Math.min(to - first, size[axis] - start) };
    });
    const [height, width] = axes.map(({ count }) => count);
    if (axes.every(({ from, to }) => from === to)) {
      const { shape, stridesInBytes: strides } = picture.layout;
      const first = axes[0].first * strides[0] + axes[1].first * strides[1];
      this.#addCopy(
        [slot, top, left],
        withAxes(picture, [height, width, shape[2]], [...strides], first),
      );
    } else {
      this.#addStrips([slot, top, left], picture, axes);
    }
    this.#addPadding([slot, 0, 0], [top, size[1]], size);
    this.#addPadding([slot, top + height, 0], [size[0] - top - height, size[1]], size);
    this.#addPadding([slot, top, 0], [height, left], size);
    this.#addPadding([slot, top, left + width], [height, size[1] - left - width], size);
  }

  #addCopy(start: Piece['start'], src: Region): void {
    const [picture, shape] = [this.pictures.push(src) - 1, src.layout.shape.slice(0, 2) as Pair];
    this.list.push({
      picture,
      start,
      shape,
      isTransposed: false,
      isDownFirst: false,
      tables: undefined,
    });
  }

  #addPadding(start: Piece['start'], [height, width]: Pair, size: Pair): void {
    if (height <= 0 || width <= 0) return;
    const channels = this.#background.length;
    if (this.#backgroundRow === undefined) {
      // A whole row is cast at the speed of any other, where one repeated pixel would not be.
      const row = new Uint8Array(size[1] * channels);
      row.set(this.#background);
      for (let done = channels; done < row.length; done *= 2) row.copyWithin(done, 0, done);
      this.#backgroundRow = regionOfArray(row, [row.length]);
    }
    this.#addCopy(
      start,
      withAxes(this.#backgroundRow, [height, width, channels], [0, channels, 1]),
    );
  }

  #addStrips([slot, top, left]: Piece['start'], src: Region, axes: Axis[]): void {
    const [filter, picture] = [this.#filter, this.pictures.push(src) - 1];
    const isDown = filter !== 'nearest' && goesDownFirst(axes);
    // Going down first keeps whole windows of the source. If one is too large, the rows of the
    // transposed picture are resized across first, which is the same and keeps little.
    const window = bandRows(mostTaps(filter, axes[0])) * mostTaps(filter, axes[1]);
    const isTransposed = isDown && 4 * window > BAND_PIXELS;
    const isDownFirst = isDown && !isTransposed;
    const [rows, columns] = isTransposed ? axes.toReversed() : axes;
    const down = tableOf(filter, rows, 2);
    const across = tableOf(filter, columns, src.layout.shape[2] === 1 ? 8 : 2);
    const most = stripWidth([down, across], columns, isDownFirst);
    const width = Math.ceil(columns.count / Math.ceil(columns.count / most));
    for (let first = 0; first < columns.count; first += width) {
      const count = Math.min(width, columns.count - first);
      this.list.push({
        picture,
        start: isTransposed ? [slot, top + first, left] : [slot, top, left + first],
        shape: isTransposed ? [count, rows.count] : [rows.count, count],
        isTransposed,
        isDownFirst,
        tables: [down, count === columns.count ? across : partOf(across, first, first + count)],
      });
    }
  }
}
