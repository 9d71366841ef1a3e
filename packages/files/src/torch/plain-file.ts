/** What `torch.save` wrote before version 1.6: five pickles, and then each storage after its count of items. */

import type { Steps } from '@strided/layout/internal';
import { Cursor } from '../cursor.js';
import { cutShort, malformed, quoted } from '../errors.js';
import type { Place } from '../format.js';
import { bytesAt, dataOf, type Input, readerOfHeader } from '../input.js';
import { type Pickled, readPickle } from './pickle.js';
import { type Storage, type Storages, storageOf } from './tensor.js';

/** The integer that the first pickle holds. */
const MAGIC = '\x8a\x0al\xfc\x9cF\xf9 j\xa8P\x19';
const COUNT_BYTES = 8;

/** Whether a file that starts so is one. */
export function isPlainFile(start: string): boolean {
  return start.startsWith('\x80') && start.includes(MAGIC);
}

/** A storage, and where its count is. */
interface Placed {
  position: number;
  storage: Storage;
}

function* placeIn(source: Input, { position, storage }: Placed, offset: number): Steps<Place> {
  const what = `storage ${quoted(storage.key)}`;
  const count = dataOf(yield* bytesAt(source, position, COUNT_BYTES, what)).getBigUint64(0, true);
  if (Number(count) * storage.type.dtype.itemsize === storage.size)
    return { position: position + COUNT_BYTES + offset };
  throw malformed(
    source.label,
    `at byte ${position}`,
    `${what} has another size than its pickle says`,
  );
}

/** Its data is little-endian, whichever machine wrote it. */
export function* readPlainFile(source: Input): Steps<[root: Pickled, storages: Storages]> {
  const { label, size } = source;
  const cursor = new Cursor(label, size, readerOfHeader(source, 0));
  // These hold that integer, a version, and facts about the machine.
  for (let count = 0; count < 3; count++) yield* readPickle(cursor);
  const { root, references } = yield* readPickle(cursor);
  const { root: keys } = yield* readPickle(cursor);
  if (!Array.isArray(keys)) throw cursor.malformed('expected the list of its storages');
  const described = new Map<unknown, Storage>();
  for (const storage of references.map(storageOf)) if (storage) described.set(storage.key, storage);
  const places = new Map<string, Placed>();
  let position = cursor.position;
  for (const key of keys) {
    const storage = described.get(key);
    if (storage === undefined)
      throw cursor.malformed('it lists a storage that its pickle does not describe');
    places.set(storage.key, { position, storage });
    position += COUNT_BYTES + storage.size;
  }
  if (position > size) throw cutShort(label, size, 'its last storage', position);
  const searchFor: Storages['searchFor'] = ({ key, size: wanted }, offset) => {
    const found = places.get(key);
    if (found?.storage.size !== wanted)
      throw malformed(
        label,
        'in its pickle',
        `it has no storage ${quoted(key)} of ${wanted} bytes`,
      );
    return {
      from: found.position,
      within: COUNT_BYTES + offset,
      find: (input) => placeIn(input, found, offset),
    };
  };
  return [root, { isBigEndian: false, searchFor }];
}
