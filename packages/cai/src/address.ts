/** Describes memory by its bare address, and holds memory that is described so. */

import {
  adoptMemory,
  bufferOver,
  type Region,
  type Storage,
  type Tensor,
} from '@strided/buffer/internal';
import { descrOf } from '@strided/layout/internal';
import type { InterfaceContents } from './read.js';
import type { ArrayInterface } from './types.js';

/**
 * The storage behind each `data` entry that Strided wrote. Keeping a view reachable would not stop
 * it from being closed, so an import of such a dict takes a real reference instead.
 */
const exported = new WeakMap<object, WeakRef<Storage>>();

/** The entries that both interfaces have. */
export function writeInterface({ storage, layout, dtype, readonly }: Region): ArrayInterface {
  const address = layout.volume === 0 ? 0n : storage.address + BigInt(layout.sliceOffsetInBytes);
  const data: ArrayInterface['data'] = [address, readonly];
  exported.set(data, new WeakRef(storage));
  return {
    shape: [...layout.shape],
    typestr: dtype.typestr,
    data,
    version: 3,
    strides: layout.isContiguousC ? null : [...layout.stridesInBytes],
    descr: descrOf(dtype),
  };
}

/** A new hold on the bytes, if `data` is Strided's own and they lie within its storage. */
export function retainExported(data: unknown, contents: InterfaceContents): Storage | undefined {
  const own = exported.get(data as object)?.deref();
  if (own === undefined || contents.size === 0) return undefined;
  const offset = Number(startOf(contents) - own.address);
  if (offset < 0 || offset + contents.size > own.size) return undefined;
  return own.retainRange(offset, contents.size);
}

function startOf({ address, layout }: InterfaceContents): bigint {
  return (address as bigint) - BigInt(layout.sliceOffsetInBytes);
}

/** Wraps the bytes on the producer's word, keeping `owner` reachable. */
export function adoptAddress(owner: object, contents: InterfaceContents, space: number): Storage {
  const { size, readonly } = contents;
  return adoptMemory(startOf(contents), size, { owner, readonly }, space);
}

/** The tensor that owns `storage`. */
export function tensorOver(
  storage: Storage,
  { layout, dtype, readonly }: InterfaceContents,
): Tensor {
  storage.readonly ||= readonly;
  return { buffer: bufferOver(storage, true), layout, dtype, readonly: storage.readonly };
}
