/** Learns the size and the version of a server's file, with its first bytes. */

import { changed } from '../errors.js';
import { LONGEST_DOWNLOAD } from '../limits.js';
import type { Address } from './address.js';
import { type Attempt, discard } from './attempt.js';
import type { Room } from './client.js';
import { joined } from './ranges.js';
import {
  isEncoded,
  isSameVersion,
  lengthOf,
  rangeOf,
  showsChanges,
  type Version,
  versionOf,
} from './reply.js';
import { Interruption } from './retries.js';

/** What the first request finds. */
export interface Beginning {
  size: number;
  /** The whole file, if the server gives no ranges. */
  bytes: Uint8Array;
  version: Version;
  showsChanges: boolean;
}

/** All of a reply's body, which it takes from `room`. If that is too little, it throws `excess`. */
async function bodyOf(
  response: Response,
  attempt: Attempt,
  room: Room,
  excess: () => Error,
): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  if ((lengthOf(response) ?? 0) > room.bytes) throw excess();
  try {
    for await (const chunk of attempt.body(response)) {
      if (chunk.length > room.bytes) throw excess();
      room.bytes -= chunk.length;
      size += chunk.length;
      chunks.push(chunk);
    }
  } catch (error) {
    room.bytes += size;
    throw error;
  }
  return joined(chunks, size);
}

/** For a server whose ranges do not tell it, or a browser that hides them. */
async function askSize(address: Address, version: Version, attempt: Attempt): Promise<number> {
  const unknown = (): Error =>
    address.failure(
      'the server tells its size neither in Content-Range nor to a HEAD request; for a browser, it must send "Access-Control-Expose-Headers: Content-Range"',
    );
  const response = await address.ask({ method: 'HEAD' }, attempt).catch((error) => {
    throw error instanceof Interruption || attempt.signal.aborted ? error : unknown();
  });
  const size = lengthOf(response);
  if (size === undefined || response.status !== 200) throw unknown();
  if (!isSameVersion(version, versionOf(response))) throw changed(address.label);
  return size;
}

async function wholeOf(
  response: Response,
  address: Address,
  room: Room,
  attempt: Attempt,
): Promise<Beginning> {
  if (response.status !== 200) throw address.failure(`the server answered ${response.status}`);
  const bytes = await bodyOf(response, attempt, room, () =>
    address.failure(
      `the server ignores Range, or compresses its reply, and the file or its model is past the limit of ${LONGEST_DOWNLOAD} bytes that are fetched whole; download it first`,
    ),
  );
  return { size: bytes.length, bytes, version: versionOf(response), showsChanges: true };
}

/** Asks for the first `ahead` bytes. If the whole file comes instead, it must fit `room`. */
export async function begin(
  address: Address,
  ahead: number,
  room: Room,
  attempt: Attempt,
): Promise<Beginning> {
  const response = await address.ask({ range: [0, ahead] }, attempt);
  if (response.status === 200) return wholeOf(response, address, room, attempt);
  if (response.status === 416 || isEncoded(response)) {
    discard(response);
    return wholeOf(await address.ask({}, attempt), address, room, attempt);
  }
  const { start = 0, end, size: told } = rangeOf(response);
  const wrong = (): Error => address.failure('the server sent another range than it was asked for');
  if (start !== 0) throw wrong();
  const [version, bytes] = [
    versionOf(response),
    await bodyOf(response, attempt, { bytes: ahead }, wrong),
  ];
  if (bytes.length < (end ?? 0)) throw new Interruption('the reply was cut short');
  const size = told ?? (await askSize(address, version, attempt));
  if (bytes.length > Math.min(end ?? size, size)) throw wrong();
  return { size, bytes, version, showsChanges: showsChanges(response) };
}
