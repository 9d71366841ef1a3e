/** Changes items as they are read, where no dtype can say what the file holds. */

import { type DType, realScalarOf } from '@strided/layout/internal';
import type { Place } from './format.js';

/** The bytes in each real number of an item. */
export function widthOf(dtype: DType): number {
  return Math.ceil((realScalarOf(dtype)?.bits ?? 8 * dtype.itemsize) / 8);
}

/** The same `size` bytes, of which `edit` changes each piece in place. A piece has whole items. */
export function edited(place: Place, size: number, edit: (bytes: Uint8Array) => void): Place {
  const position = place.position as number;
  return {
    reader(source) {
      const reader = place.reader?.(source) ?? source.reader(position, position + size);
      return {
        *read(target) {
          yield* reader.read(target);
          edit(target);
        },
        close: () => reader.close?.(),
      };
    },
  };
}

/** The same items, which the file has with the highest byte first. */
export function fromBigEndian(place: Place, size: number, dtype: DType): Place {
  const width = widthOf(dtype);
  if (width === 1) return place;
  return edited(place, size, (bytes) => {
    for (let at = 0; at < bytes.length; at += width) {
      for (let low = at, high = at + width - 1; low < high; low++, high--) {
        const byte = bytes[low];
        bytes[low] = bytes[high];
        bytes[high] = byte;
      }
    }
  });
}
