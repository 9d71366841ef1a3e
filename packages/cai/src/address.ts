/** Describes memory by its bare address, and holds memory that is described so. */

import type { Location } from '@strided/buffer/internal/backend';
import {
  EXPORTED_STORAGE,
  holdOffered,
  OFFER,
  type Offer,
  offerOf,
} from '@strided/buffer/internal/exchange';
import { adoptMemory, type Storage } from '@strided/buffer/internal/memory';
import type { Region } from '@strided/buffer/internal/transfer';
import { descrOf } from '@strided/layout/internal';
import type { InterfaceContents } from './read.js';
import type { ArrayInterface } from './types.js';

/** The entries that both interfaces have. */
export function writeInterface({ storage, layout, dtype, readonly }: Region): ArrayInterface {
  const address = layout.volume === 0 ? 0n : storage.address + BigInt(layout.sliceOffsetInBytes);
  const data: ArrayInterface['data'] = [address, readonly];
  Object.defineProperty(data, EXPORTED_STORAGE, { value: storage });
  Object.defineProperty(data, OFFER, { value: () => offerOf(storage) });
  return {
    shape: [...layout.shape],
    typestr: dtype.typestr,
    data,
    version: 3,
    strides: layout.isContiguousC ? null : [...layout.stridesInBytes],
    descr: descrOf(dtype),
  };
}

function retainWithin(whole: Storage, contents: InterfaceContents): Storage | undefined {
  const offset = Number(startOf(contents) - whole.address);
  if (offset < 0 || offset + contents.size > whole.size) return undefined;
  return whole.retainRange(offset, contents.size);
}

/** A new hold on the bytes, if any copy of Strided wrote `data` and they lie within its storage. */
export function retainExported(data: unknown, contents: InterfaceContents): Storage | undefined {
  if (contents.size === 0) return undefined;
  const own = (data as { [EXPORTED_STORAGE]?: Storage })[EXPORTED_STORAGE];
  if (own !== undefined) return retainWithin(own, contents);
  const offer = (data as { [OFFER]?: () => Offer })[OFFER]?.();
  if (offer === undefined) return undefined;
  const whole = holdOffered(offer);
  try {
    return retainWithin(whole, contents);
  } finally {
    whole.close();
  }
}

function startOf({ address, layout }: InterfaceContents): bigint {
  return (address as bigint) - BigInt(layout.sliceOffsetInBytes);
}

/** Wraps the bytes on the producer's word, keeping `owner` reachable. */
export function adoptAddress(
  owner: object,
  contents: InterfaceContents,
  location: Location,
): Storage {
  const { size, readonly } = contents;
  return adoptMemory(startOf(contents), size, { owner, readonly }, location);
}
