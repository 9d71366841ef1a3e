/** What a server's file, a blob and a program's own source have in common. */

import { newBytes } from '@strided/layout/internal';

/** Bytes that arrive in pieces. Ending it early stops the request. */
export type Chunks = AsyncGenerator<Uint8Array, void, void>;

/** Bytes that are asked for by range. */
export interface Ranges {
  readonly label: string;
  readonly size: number;
  /** Exactly the bytes of a range that is not empty, or an error. */
  chunks(start: number, end: number, signal: AbortSignal | undefined): Chunks;
  /** Rejects if what was read so far may come from two versions of the file. */
  confirm?(signal: AbortSignal | undefined): Promise<void>;
}

/** The chunks as one array, whose size is known. */
export async function joined(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  size: number,
): Promise<Uint8Array> {
  const bytes = newBytes(size);
  let at = 0;
  for await (const chunk of chunks) {
    bytes.set(chunk, at);
    at += chunk.length;
  }
  return bytes;
}
