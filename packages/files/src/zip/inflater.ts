import { zlib } from './zlib.js';

/** Inflates raw deflate data, piece by piece. */
export interface Inflater {
  /** Throws if the data is damaged. */
  push(bytes: Uint8Array): void;
  close(): void;
}

/** Starts one, for about `size` bytes, which it gives to `take`. */
export function newInflater(size: number, take: (bytes: Uint8Array) => void): Inflater {
  // Node's own options are passed on, though minizlib's types lack this one.
  const options: object = { chunkSize: Math.min(2 ** 10 + size, 2 ** 16) };
  const stream = new (zlib().InflateRaw)(options);
  let failure: unknown;
  stream.on('data', take).on('error', (error) => {
    failure = error;
  });
  return {
    push(bytes) {
      stream.write(bytes as Buffer);
      if (failure !== undefined) throw failure;
    },
    close: () => stream.close(),
  };
}
