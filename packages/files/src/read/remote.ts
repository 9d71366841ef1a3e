/** Opens what only an async call can read: a server's file, a blob, or a program's own source. */

import { type Steps, step } from '@strided/layout/internal';
import { pastLimit } from '../errors.js';
import type { Format } from '../format.js';
import { formatNamed } from '../formats.js';
import { abortedBy, type OpenInput } from '../input.js';
import { MOST_REMOTE_SHARDS } from '../limits.js';
import { eachInLanes } from '../parallel.js';
import { isMissing } from '../remote/address.js';
import { rangesOfBlob, rangesOfSource } from '../remote/byte-source.js';
import type { Client } from '../remote/client.js';
import { HttpFile } from '../remote/http-file.js';
import { inputOfRanges, refuseToWait } from '../remote/input.js';
import { MOST_REQUESTS, Slots } from '../remote/slots.js';
import type { ByteSource } from '../types.js';
import { mayBeSharded } from './local.js';
import { type Model, modelOf, outcomeOf } from './model.js';
import { type Index, isIndexName, readIndex } from './model-index.js';
import { shardedModel } from './sharded.js';

/** What is asked for first from a file whose name suggests a format, and from any other. */
const USUAL_AHEAD = 2 ** 16;
const UNKNOWN_AHEAD = 2 ** 18;

/** What the first requests to all of a model's shards may fetch beyond their headers. */
const SPARE_BYTES = 2 ** 19;

/** What a tensor takes in a header at least, apart from its name. */
const BYTES_PER_TENSOR = 48;

function aheadFor(name: string, wanted: Format | undefined): number {
  const format = wanted ?? formatNamed(name);
  return format === undefined ? UNKNOWN_AHEAD : (format.ahead ?? USUAL_AHEAD);
}

/** The server of one model. */
interface Server {
  client: Client;
  slots: Slots;
}

function* inputOfUrl(
  url: URL,
  { client, slots }: Server,
  ahead: number,
  signal: AbortSignal | undefined,
): Steps<OpenInput> {
  const file = yield* step(refuseToWait, () => HttpFile.open(url, client, ahead, signal));
  return inputOfRanges(file, ahead, slots);
}

/** It keeps the index's query, which may hold the key to the whole folder. */
function urlOfShard(index: URL, path: string): URL {
  const url = new URL(`./${path.split('/').map(encodeURIComponent).join('/')}`, index);
  url.search = index.search;
  return url;
}

/** A guess at the size of each shard's header, from the names in it. */
function headerSizes({ tensors }: Index): Map<string, number> {
  const sizes = new Map<string, number>();
  for (const [name, path] of tensors)
    sizes.set(path, (sizes.get(path) ?? 0) + name.length + BYTES_PER_TENSOR);
  return sizes;
}

/** Every header is read now, so that `info` works, and so that a later change to any shard shows. */
function* shardedOnServer(
  url: URL,
  server: Server,
  wanted: Format | undefined,
  signal: AbortSignal | undefined,
): Steps<Model> {
  const source = yield* inputOfUrl(url, server, UNKNOWN_AHEAD, signal);
  const index = yield* readIndex(abortedBy(source, signal));
  const sizes = headerSizes(index);
  if (sizes.size > MOST_REMOTE_SHARDS)
    throw pastLimit(index.label, 'as an index', `${MOST_REMOTE_SHARDS} shards on a server`);
  const spare = Math.min(Math.floor(SPARE_BYTES / sizes.size), USUAL_AHEAD);
  const shards = new Map<string, () => Model>();
  function* open(path: string, ahead: number, own?: AbortSignal): Steps<Model> {
    return yield* modelOf(
      yield* inputOfUrl(urlOfShard(url, path), server, ahead, own),
      wanted,
      own,
    );
  }
  yield* eachInLanes([...sizes], MOST_REQUESTS, signal, function* ([path, size], own) {
    const failsAlone = (error: Error & { code: string }): boolean =>
      error.code === 'ERR_FORMAT' || isMissing(error);
    shards.set(path, yield* outcomeOf(open(path, size + spare, own), failsAlone));
  });
  return shardedModel(index, {
    isRemote: true,
    modelAt: (path) => (shards.get(path) as () => Model)(),
    close() {},
  });
}

/** Opens a file on a server, or the model whose index is there. */
export function* openUrl(
  url: URL,
  client: Client,
  wanted: Format | undefined,
  signal: AbortSignal | undefined,
): Steps<Model> {
  const server = { client, slots: new Slots() };
  if (mayBeSharded(wanted) && isIndexName(url.pathname))
    return yield* shardedOnServer(url, server, wanted, signal);
  const source = yield* inputOfUrl(url, server, aheadFor(url.pathname, wanted), signal);
  return yield* modelOf(source, wanted, signal);
}

/** Opens a blob, or a program's own source. */
export function openInParts(
  given: Blob | ByteSource,
  wanted: Format | undefined,
  signal: AbortSignal | undefined,
): Steps<Model> {
  const ranges = 'read' in given ? rangesOfSource(given) : rangesOfBlob(given);
  const ahead = aheadFor(String((given as { name?: string }).name), wanted);
  return modelOf(inputOfRanges(ranges, ahead, new Slots()), wanted, signal);
}
