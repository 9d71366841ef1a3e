/** Finds the arrays in a .npz archive. */

import { newBytes, runNow, StridedError } from '@strided/layout/internal';
import { malformed, quoted } from '../errors.js';
import { NPY_SIGNATURE, type Npy, readNpyHeader } from '../npy/read.js';
import { type ByteSource, unchanged } from '../source.js';
import type { Stored } from '../stored.js';
import type { Contents } from '../tensor-file.js';
import { latin1 } from '../text.js';
import { type Entry, positionOf, readDirectory } from './directory.js';
import { memberReader } from './member.js';
import { DEFLATED, STORED } from './records.js';

/** No deflated data grows more than this. */
const MOST_INFLATION = 1032;

/** A member's bytes, and where they start. */
function openMember(source: ByteSource, entry: Entry): Npy & { position: number } {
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
    const reader = memberReader(source, entry, position, label);
    try {
      runNow(reader.read(bytes));
    } finally {
      reader.close();
    }
    return bytes;
  };
  return { label, size, start, position };
}

function storedMember(source: ByteSource, entry: Entry): Stored {
  const member = openMember(source, entry);
  const { label, position } = member;
  const header = readNpyHeader(member);
  return {
    source,
    info: header.info,
    order: header.order,
    position: entry.method === STORED ? position + header.size : undefined,
    reader: (held) => memberReader(held, entry, position, label, header.size),
  };
}

/** What macOS adds for each file that it packs. */
const RESOURCE_FORK = /(^|\/)(__MACOSX\/|\._[^/]*$)/;

/** As in NumPy, the first bytes decide. A name is trusted if it is plain, so that damage is reported. */
function isArray(source: ByteSource, entry: Entry): boolean {
  if (entry.name.endsWith('.npy') && !RESOURCE_FORK.test(entry.name)) return true;
  if (entry.size < NPY_SIGNATURE.length) return false;
  try {
    return latin1(openMember(source, entry).start(NPY_SIGNATURE.length)) === NPY_SIGNATURE;
  } catch (error) {
    if (error instanceof StridedError && error.code === 'ERR_FORMAT') return false;
    throw error;
  }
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
  for (const entry of entries.filter((each) => isArray(source, each))) {
    const name = entry.name.replace(/\.npy$/, '');
    if (tensors.has(name) && name.includes('\ufffd')) {
      const cause = `names that are not UTF-8 read alike, as ${quoted(name)}; pack it again with np.savez`;
      throw malformed(source.label, 'in its directory', cause);
    }
    tensors.set(name, () => unchanged(source, () => storedMember(source, entry)));
  }
  return { label: source.label, tensors, metadata: {}, close: () => source.close() };
}
