/** The zip archive that `torch.save` writes: a pickle, and one member for each storage. */

import type { Steps } from '@strided/layout/internal';
import { Cursor } from '../cursor.js';
import { malformed, pastLimit, quoted } from '../errors.js';
import type { Place } from '../format.js';
import { type Input, reading } from '../input.js';
import { LONGEST_PARSED_HEADER } from '../limits.js';
import { latin1 } from '../text.js';
import { type Entry, readDirectory } from '../zip/directory.js';
import {
  checkEntry,
  labelOf,
  memberReader,
  positionOf,
  startOfMember,
  USUAL_MEMBER_HEADER,
} from '../zip/member.js';
import { STORED } from '../zip/records.js';
import { type Pickled, readPickle } from './pickle.js';
import type { Storages } from './tensor.js';

/** The pickle's entry, if the archive is a checkpoint. */
export function* pickleEntryOf(source: Input): Steps<Entry | undefined> {
  return (yield* readDirectory(source)).find(({ name }) => /^[^/]+\/data\.pkl$/.test(name));
}

function* rootOf(source: Input, entry: Entry): Steps<Pickled> {
  const label = labelOf(source, entry);
  checkEntry(source, entry);
  if (entry.size > LONGEST_PARSED_HEADER)
    throw pastLimit(label, 'in the directory', `${LONGEST_PARSED_HEADER} bytes`);
  const reader = memberReader(source, entry, yield* positionOf(source, entry));
  return yield* reading(reader, function* () {
    const { root } = yield* readPickle(new Cursor(label, entry.size, reader));
    // PyTorch can be told to save no checksums.
    if (entry.crc !== 0) yield* reader.finish();
    return root;
  });
}

/** Older versions wrote no such member, and are little-endian. */
function* isBigEndian(source: Input, entry: Entry | undefined): Steps<boolean> {
  if (entry === undefined) return false;
  checkEntry(source, entry);
  const position = yield* positionOf(source, entry);
  const order = latin1(yield* startOfMember(source, entry, position, Math.min(entry.size, 16)));
  if (order === 'little' || order === 'big') return order === 'big';
  throw malformed(
    labelOf(source, entry),
    'at byte 0',
    `the byte order ${quoted(order)} is unknown`,
  );
}

/** As in `torch.load`, a storage's checksum is not looked at. */
function* placeIn(source: Input, entry: Entry, offset: number): Steps<Place> {
  const position = yield* positionOf(source, entry);
  if (entry.method === STORED) return { position: position + offset };
  return {
    reader: (held) => ({ ...memberReader(held, entry, position, offset), finish: undefined }),
  };
}

/** The pickle, and the way to its storages. */
export function* readArchive(source: Input): Steps<[root: Pickled, storages: Storages]> {
  const pickle = (yield* pickleEntryOf(source)) as Entry;
  const folder = pickle.name.slice(0, -'data.pkl'.length);
  const entries = new Map((yield* readDirectory(source)).map((entry) => [entry.name, entry]));
  const storages: Storages = {
    isBigEndian: yield* isBigEndian(source, entries.get(`${folder}byteorder`)),
    searchFor({ key, size }, offset) {
      const name = `${folder}data/${key}`;
      const entry = entries.get(name);
      if (entry === undefined || entry.size < size)
        throw malformed(
          source.label,
          'in its directory',
          `it has no member ${quoted(name)} of ${size} bytes`,
        );
      checkEntry(source, entry);
      const within = USUAL_MEMBER_HEADER + name.length + offset;
      return { from: entry.headerPosition, within, find: (input) => placeIn(input, entry, offset) };
    },
  };
  return [yield* rootOf(source, pickle), storages];
}
