/** Reads a tensor of any size in little memory, for a save. */

import { type Steps, slice } from '@strided/layout/internal';
import { StridedMemoryView } from '@strided/memoryview';
import { Filler } from './filler.js';
import { inOrder } from './items.js';
import { loadFound } from './load.js';
import type { Found } from './model.js';
import { layoutOf, selected } from './selection.js';

const PIECE_BYTES = 2 ** 23;

/**
 * Gives `use` a tensor's values in pieces, which follow each other in C order, and are valid only
 * meanwhile. Blocks come as float32. A tensor with other strides is one piece.
 */
export function* eachPiece(
  found: Found,
  use: (piece: StridedMemoryView) => Steps<void>,
): Steps<void> {
  const { source, stored } = found;
  const [items, decoder] = [layoutOf(stored), stored.decoder?.()];
  const [dtype, count] = [stored.info.dtype, items.volume * (decoder?.values ?? 1)];
  const most = Math.min(Math.ceil(PIECE_BYTES / (decoder ? 4 : dtype.itemsize)), count);
  const array = items.isContiguousC
    ? StridedMemoryView.empty([most], decoder ? 'float32' : dtype)
    : yield* loadFound(found, {});
  try {
    if (!items.isContiguousC) return yield* use(array);
    const filler = new Filler({ dtype, decoder, directBytes: PIECE_BYTES });
    yield* inOrder(yield* selected(found), undefined, function* (reader) {
      for (let at = 0; at < count; at += most) {
        const piece = array.sliced(slice(0, count - at));
        yield* filler.fill(reader, piece);
        yield* use(piece);
      }
    });
    if (source.confirm) yield* source.confirm();
  } finally {
    array.close();
    source.check?.();
  }
}
