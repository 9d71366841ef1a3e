/** The tensors of one open file, or of several. */

import { runNow, type Steps, StridedError } from '@strided/layout/internal';
import { type Contents, type Format, isSteps, type Stored } from '../format.js';
import { identify } from '../formats.js';
import { abortedBy, isRemote, keeping, type OpenInput, unchanged } from '../input.js';
import { eachInLanes } from '../parallel.js';
import type { Attribute } from '../types.js';

/** The start of a file on disk, which has the whole of most .npy headers. */
const FIRST_BYTES = 2 ** 10;

/** The tensors whose own headers are fetched at a time. Those that lie close share a request. */
const HEADERS_AT_ONCE = 512;

/** A tensor, and the file that has it. */
export interface Found {
  readonly source: OpenInput;
  readonly stored: Stored;
}

/** What is open, behind a `TensorFile`. */
export interface Model {
  readonly label: string;
  /** Its keys are the names. */
  readonly tensors: ReadonlyMap<string, unknown>;
  readonly attributes: Record<string, Attribute>;
  /** Its strings, if those are more than the attributes that are strings. */
  readonly metadata?: Record<string, string>;
  /** If so, {@link find} never waits. */
  readonly isRemote: boolean;
  /** Takes one of the names. */
  find(name: string): Steps<Found>;
  close(): void;
}

/** Runs `steps`, and gives a function that repeats their outcome. Only errors that `isKept` are put off. */
export function* outcomeOf<T>(
  steps: Steps<T>,
  isKept: (error: StridedError) => boolean,
): Steps<() => T> {
  try {
    const result = yield* steps;
    return () => result;
  } catch (error) {
    if (!(error instanceof StridedError && isKept(error))) throw error;
    return () => {
      throw error;
    };
  }
}

/** The same tensors, with every header that one has to itself read now. */
function* withHeaders({ tensors }: Contents, signal?: AbortSignal): Steps<Contents['tensors']> {
  const known = new Map(tensors);
  const unread = [...tensors].filter(([, find]) => isSteps(find()));
  yield* eachInLanes(unread, HEADERS_AT_ONCE, signal, function* ([name, find]) {
    known.set(name, yield* outcomeOf(find() as Steps<Stored>, ({ code }) => code !== 'ERR_IO'));
  });
  return known;
}

function* contentsOf(source: OpenInput, wanted?: Format, signal?: AbortSignal): Steps<Contents> {
  const start = keeping(abortedBy(source, signal), 0, source.ahead || FIRST_BYTES);
  // On a disk it is read at once, so that no append comes between the file's size and its header.
  const input = isRemote(source) ? yield* start : runNow(start);
  const contents = yield* (yield* identify(input, wanted)).read(input);
  if (!isRemote(source) || !contents.hasMoreHeaders) return contents;
  return { ...contents, tensors: yield* withHeaders(contents, signal) };
}

function* findIn(source: OpenInput, tensors: Contents['tensors'], name: string): Steps<Found> {
  const answer = (tensors.get(name) as () => Stored | Steps<Stored>)();
  return { source, stored: isSteps(answer) ? yield* unchanged(source, answer) : answer };
}

/** Reads a file's header. The model closes `source`; after a failure, the caller does. */
export function* modelOf(source: OpenInput, wanted?: Format, signal?: AbortSignal): Steps<Model> {
  const { tensors, attributes = {} } = yield* unchanged(source, contentsOf(source, wanted, signal));
  return {
    label: source.label,
    tensors,
    attributes,
    isRemote: isRemote(source),
    find: (name) => findIn(source, tensors, name),
    close: () => source.close(),
  };
}

/** {@link modelOf}, for a source that nothing else holds. */
export function* modelOver(source: OpenInput, wanted?: Format, signal?: AbortSignal): Steps<Model> {
  try {
    return yield* modelOf(source, wanted, signal);
  } catch (error) {
    source.close();
    throw error;
  }
}
