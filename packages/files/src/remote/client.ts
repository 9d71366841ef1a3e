/** A program's options for its requests. No message shows its headers, or a URL's query. */

import { describe, StridedError } from '@strided/layout/internal';
import { isPath } from '../disk/paths.js';
import { quotedUrl } from '../errors.js';
import { LONGEST_DOWNLOAD } from '../limits.js';
import type { RequestOptions } from '../types.js';

const STALL_MS = 15_000;

/** The bytes that may still be held in memory. */
export interface Room {
  bytes: number;
}

/** The options of one file or model, once they have been checked. */
export interface Client {
  readonly fetch: typeof fetch | undefined;
  readonly headers: [name: string, value: string][];
  readonly stallMs: number;
  /** For files that come whole. */
  readonly room: Room;
}

function refuse(message: string): StridedError {
  return new StridedError('ERR_ARGUMENT', message);
}

function checkedHeaders(given: RequestOptions['headers']): Client['headers'] {
  // Node takes some milliseconds to load `Headers`, which a path never needs.
  if (given === undefined) return [];
  try {
    return [...new Headers(given)];
  } catch {
    throw refuse(
      'headers must be what fetch() takes: plain names, and values of one line in Latin-1',
    );
  }
}

/** Checks them, whatever the source is. */
export function clientOf({ fetch, headers, stallMs = STALL_MS }: RequestOptions): Client {
  if (fetch !== undefined && typeof fetch !== 'function')
    throw refuse(`fetch must be a function, got ${describe(fetch)}`);
  if (typeof stallMs !== 'number' || !(stallMs > 0))
    throw refuse(`stallMs must be a number above 0, got ${describe(stallMs)}`);
  // A timer that is set for longer fires at once.
  return {
    fetch,
    headers: checkedHeaders(headers),
    stallMs: Math.min(stallMs, 2 ** 31 - 1),
    room: { bytes: LONGEST_DOWNLOAD },
  };
}

/** A copy of `given`, if that is a URL object of http or https. */
export function httpUrlOf(given: unknown): URL | undefined {
  if (typeof given === 'string' || !isPath(given) || !/^https?:/.test(String(given)))
    return undefined;
  const url = new URL(String(given));
  if (url.username === '' && url.password === '') return url;
  throw refuse(
    `the URL ${quotedUrl(url.href)} has a name or a password in it; pass those in headers`,
  );
}
