/** Limits on what a file describes. docs/limits.md lists them. */

import { fitsHeap } from '@strided/buffer/internal/memory';
import { cutShort, pastLimit } from './errors.js';

/** The tensors in a file, an archive or an index. */
export const MOST_TENSORS = 2 ** 20;

/** A .npy header. It has room for the largest record. */
export const LONGEST_NPY_HEADER = 2 ** 24;

/** A safetensors header, as the format itself limits it, and a zip archive's directory. */
export const LONGEST_DIRECTORY = 100_000_000;

/** A safetensors header that is longer than this is read only if it ends as a whole file's does. */
export const LONGEST_UNCHECKED_HEADER = 2 ** 23;

/** The index of a sharded model. */
export const LONGEST_INDEX = 2 ** 25;

/** The shards of a model on a server, each of which costs a request as it is opened. */
export const MOST_REMOTE_SHARDS = 2 ** 12;

/** A file or a model whose server gives no ranges, and which is therefore held in memory. */
export const LONGEST_DOWNLOAD = 2 ** 30;

/** A GGUF header, and a checkpoint's pickle. */
export const LONGEST_PARSED_HEADER = 2 ** 28;

/** The values in a GGUF header, and the instructions in a pickle. */
export const MOST_VALUES = 2 ** 24;

/** Brackets within brackets in a .npy header, and lists or dicts within others in a GGUF header or a pickle. */
export const DEEPEST_NESTING = 80;

/** Throws unless values of this many bytes may be built. */
export function checkHeap(label: string, place: string, bytes: number): void {
  if (fitsHeap(bytes)) return;
  const need = `reading it could take ${Math.ceil(bytes / 2 ** 20)} MiB`;
  throw pastLimit(label, place, `half the free heap, as ${need}; raise --max-old-space-size`);
}

/** Refuses a list of tensors by its length alone, before any of it is read. */
export function checkDirectory(
  { label, size }: { label: string; size: number },
  position: number,
  length: number,
  place: string,
  heapPerByte: number,
): void {
  if (length > LONGEST_DIRECTORY) throw pastLimit(label, place, `${LONGEST_DIRECTORY} bytes`);
  if (position + length > size) throw cutShort(label, size, 'its header', position + length);
  checkHeap(label, place, length * heapPerByte);
}
