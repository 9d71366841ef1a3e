/** Takes DLPack tensors over. The caller closes the storage of each region made here. */

import { backend, type Imported } from '../../backend/index.js';
import {
  adoptStream,
  closeOnError,
  makeRoom,
  Storage,
  type StreamLike,
  shareStream,
} from '../../memory/index.js';
import type { Region } from '../../transfer/index.js';

type MaybeStream = StreamLike | null | undefined;

function regionOfImported(imported: Imported, stream: MaybeStream, isOrdered: boolean): Region {
  const { reference, size, space, layout, dtype, readonly } = imported;
  const storage = new Storage(reference, null, size, space);
  storage.readonly = readonly;
  if (stream !== undefined && stream !== null && space?.kind !== 'host' && size > 0) {
    orderOn(storage, stream, isOrdered);
  }
  return { storage, layout, dtype, readonly };
}

function orderOn(storage: Storage, stream: StreamLike, isOrdered: boolean): void {
  closeOnError(storage, () =>
    isOrdered ? adoptStream(storage, stream) : shareStream(storage, null, stream),
  );
}

/**
 * Consumes a capsule, for use on `stream`. Unless the producer has ordered the data there, the
 * stream waits for the legacy stream, which is DLPack's default. A refusal calls the deleter.
 */
export function importCapsule(capsule: unknown, stream: MaybeStream, isOrdered: boolean): Region {
  makeRoom();
  return regionOfImported(backend().exchange.importCapsule(capsule), stream, isOrdered);
}

/**
 * Takes the tensor that the Python addon has just deposited, which is ordered on `stream`. With
 * `locate`, the driver names the device.
 */
export function importDeposited(stream?: MaybeStream, locate = false): Region {
  return regionOfImported(backend().exchange.importDeposited(locate), stream, true);
}
