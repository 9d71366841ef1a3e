/** Finds the arrays in a .npz archive. */

import { newBytes, runNow } from '@strided/layout/internal';
import { malformed, quoted } from '../errors.js';
import { readNpyHeader } from '../npy/read.js';
import type { ByteSource } from '../source.js';
import type { Stored } from '../stored.js';
import type { Contents } from '../tensor-file.js';
import { type Entry, positionOf, readDirectory } from './directory.js';
import { DEFLATED, memberReader, STORED } from './member.js';

/** No deflated data grows more than this. */
const MOST_INFLATION = 1032;

function storedMember(source: ByteSource, entry: Entry): Stored {
  const { method, size, packedSize } = entry;
  const label = `member ${quoted(entry.name)} of ${source.label}`;
  const refuse = (cause: string): Error => malformed(label, 'in the directory', cause);
  if (entry.isEncrypted) throw refuse('it is encrypted');
  if (method !== STORED && method !== DEFLATED)
    throw refuse(`compression method ${method} is not read; pack it with deflate`);
  if (method === STORED ? size !== packedSize : size > packedSize * MOST_INFLATION) {
    throw refuse(`its ${packedSize} bytes cannot hold the ${size} that it claims`);
  }
  const position = positionOf(source, entry);
  const start = (length: number): Uint8Array => {
    const bytes = newBytes(length);
    runNow(memberReader(source, entry, position, label).read(bytes));
    return bytes;
  };
  const header = readNpyHeader({ label, size, start });
  return {
    source,
    info: header.info,
    order: header.order,
    position: method === STORED ? position + header.size : undefined,
    reader: (held) => memberReader(held, entry, position, label, header.size),
  };
}

/** As in NumPy, a name loses its `.npy`, and the last of two equal names counts. */
export function npzContents(source: ByteSource): Contents {
  const entries = readDirectory(source).filter(({ name }) => !name.endsWith('/'));
  if (entries.some(({ name }) => name.endsWith('/data.pkl'))) {
    throw malformed(
      source.label,
      'in its directory',
      "it is PyTorch's pickle, which is never loaded; save it as .safetensors",
    );
  }
  const tensors = new Map<string, () => Stored>();
  for (const entry of entries)
    tensors.set(entry.name.replace(/\.npy$/, ''), () => storedMember(source, entry));
  return { label: source.label, tensors, metadata: {}, close: () => source.close() };
}
